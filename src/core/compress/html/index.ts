import { extractSearchTerms } from '../../text/bm25.ts';
import { getSpans, mergeRanges } from '../../text/ranges.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { sumBy } from '../../util/collections.ts';
import { MIN_LOSSLESS_TOKENS } from '../omission.ts';
import { containsInstructions } from '../prose/detect.ts';
import { matchesAnySubquery, splitSubqueries } from '../prose/query.ts';
import { buildProseSegments } from '../prose/segments.ts';
import { selectProseUnits } from '../prose/select.ts';
import { type ProseUnit, splitProseUnits } from '../prose/units.ts';
import { hasDocumentHeader } from '../shared/source-detection.ts';
import type { CharRange, Compressor, CompressorContext, Segment } from '../types.ts';
import { findHtmlPageRange, requiresRawMarkup } from './detect.ts';
import { convertHtmlToMarkdownBlocks } from './markdown.ts';
import { MARKUP_RULE, parseHtmlPage } from './parser.ts';

/** Page text of up to this multiple of `tokenBudget` is kept in full. */
const MAX_BUDGET_MULTIPLE = 2;
/** A page with less text is a single-page app shell, whose only content is its markup. */
const MIN_PAGE_TEXT_CHARS = 200;
const MAX_RELEVANT_LINKS = 12;
const CHARACTER_REFERENCE = /&#?\w+;?/g;

/** Converts a fetched page to Markdown without boilerplate. A long page keeps the passages relevant to the query. */
export const compressHtml: Compressor = async (payload, context) => {
  const span = context.allowedRules.includes('pattern') && !context.isVerbatim ? findHtmlPageRange(payload) : undefined;
  if (!span || requiresRawMarkup(context) || hasDocumentHeader(payload)) return undefined;
  const page = await parseHtmlPage(payload, span);
  if (!page || page.root.charCount < MIN_PAGE_TEXT_CHARS) return undefined;

  const units = splitProseUnits(convertHtmlToMarkdownBlocks(page.root, createRelevantLinkFilter(context.query)));
  const keptUnits = await selectPageUnits(units, context);
  const textSegments = buildProseSegments(units, keptUnits, payload);
  const segments: Segment[] = [
    ...createSurroundingSegments(payload, 0, span[0]),
    ...textSegments,
    // The text is decoded, so the names of its character references are not shown.
    { type: 'shown', text: '', inline: true, span, syntax: CHARACTER_REFERENCE },
    ...createMarkupSegments(page.markupSpans, textSegments),
    ...createSurroundingSegments(payload, span[1], payload.length),
  ];
  return { kind: 'html', segments };
};

/** Creates the omission of all markup that is not part of an omitted passage. */
function createMarkupSegments(markupSpans: readonly CharRange[], textSegments: readonly Segment[]): Segment[] {
  const passages = mergeRanges(textSegments.flatMap((segment) => (segment.type === 'gap' ? getSpans(segment) : [])));
  let index = 0;
  const scatteredSpans = markupSpans.filter(([start, end]) => {
    while ((passages[index]?.[1] ?? end) <= start) index++;
    return (passages[index]?.[0] ?? end) >= end;
  });
  const count = sumBy(scatteredSpans, ([start, end]) => end - start);
  return count > 0 ? [{ type: 'gap', rule: MARKUP_RULE, count, unit: 'character', scatteredSpans }] : [];
}

async function selectPageUnits(
  units: ProseUnit[],
  context: CompressorContext,
): Promise<Map<ProseUnit, string | undefined>> {
  if (!context.allowedRules.includes('ranked')) return new Map(units.map((unit) => [unit, undefined]));
  const contentUnits = units.filter(({ block }) => !block.isBoilerplate);
  const text = contentUnits.map((unit) => unit.text).join('\n');
  const tokenLimit = context.tokenBudget * MAX_BUDGET_MULTIPLE;
  const subqueries = splitSubqueries(context.query);
  const canSelect =
    estimateTokens(text) > Math.max(tokenLimit, MIN_LOSSLESS_TOKENS.ranked) &&
    matchesAnySubquery(subqueries, text) &&
    !containsInstructions(text);
  return canSelect
    ? selectProseUnits(contentUnits, subqueries, tokenLimit, context.modelsDir)
    : new Map(contentUnits.map((unit) => [unit, undefined]));
}

/** Creates a predicate that accepts the first `MAX_RELEVANT_LINKS` labels that contain a term of `query`. */
function createRelevantLinkFilter(query: string): (label: string) => boolean {
  const terms = new Set(extractSearchTerms(query));
  let remainingCount = MAX_RELEVANT_LINKS;
  return (label) =>
    remainingCount > 0 && extractSearchTerms(label).some((term) => terms.has(term)) && remainingCount-- > 0;
}

/** Preserves response headers before the page and other output after it. */
function createSurroundingSegments(payload: string, start: number, end: number): Segment[] {
  const text = payload.slice(start, end).trim();
  return text ? [{ type: 'shown', text, span: [start, end] }] : [];
}
