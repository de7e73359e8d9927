import { estimateTokens } from '../../tokens/estimate.ts';
import { hasOmittedSegment } from '../segments.ts';
import type { Compressor } from '../types.ts';
import { parseDocumentBlocks } from './blocks.ts';
import { containsInstructions, isEditableDocument, isProse } from './detect.ts';
import { matchesAnySubquery, splitSubqueries } from './query.ts';
import { buildProseSegments } from './segments.ts';
import { selectProseUnits } from './select.ts';
import { splitProseUnits } from './units.ts';

const KEPT_RATIO_BY_LEVEL = { balanced: 0.38, aggressive: 0.2 };
/** The output is at most this multiple of `tokenBudget`, regardless of the input size. */
const MAX_BUDGET_MULTIPLE = 3;
/** Text below this multiple of `tokenBudget` is not compressed. */
const MIN_BUDGET_MULTIPLE = 1.5;
/** The length of the prefix that is used to classify the text. */
const SAMPLE_CHARS = 50_000;

/** Compresses articles, web pages and search chunks to the complete sentences that are relevant to the query. */
export const compressProse: Compressor = async (payload, context) => {
  const { query, level, allowedRules, isVerbatim, tokenBudget } = context;
  if (!allowedRules.includes('ranked') || level === 'lossless' || isVerbatim) return undefined;
  const tokenCount = estimateTokens(payload);
  if (tokenCount < tokenBudget * MIN_BUDGET_MULTIPLE) return undefined;
  const sample = payload.slice(0, SAMPLE_CHARS);
  if (isEditableDocument(sample, context) || containsInstructions(sample) || !isProse(sample)) return undefined;
  const subqueries = splitSubqueries(query);
  if (!matchesAnySubquery(subqueries, payload)) return undefined;

  const units = splitProseUnits(parseDocumentBlocks(payload));
  const tokenLimit = Math.min(
    Math.max(tokenBudget, tokenCount * KEPT_RATIO_BY_LEVEL[level]),
    tokenBudget * MAX_BUDGET_MULTIPLE,
  );
  const keptUnits = await selectProseUnits(units, subqueries, tokenLimit, context.modelsDir);
  const segments = buildProseSegments(units, keptUnits, payload);
  return hasOmittedSegment(segments) ? { kind: 'prose', segments } : undefined;
};
