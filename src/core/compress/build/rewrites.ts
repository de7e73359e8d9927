import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { claimDisjointRanges, type LineRewrite } from '../shared/line-ranges.ts';
import { encodeTemplateLines, summarizeLineGroups } from '../templates/index.ts';
import type { CompressorContext } from '../types.ts';
import { selectCiLines } from './ci-selection.ts';
import { findReportLines, getRawLinePatterns, keepHeadings, matchKnownPatterns } from './known-patterns.ts';
import { mergeDiagnostics } from './merge-diagnostics.ts';
import { normalizeBuildLines } from './normalize-lines.ts';
import { findNotableLines, findRequiredLines } from './notable-lines.ts';
import { createPatternOmissions } from './pattern-omissions.ts';
import { collapseSimilarResources } from './plan-blocks.ts';
import type { BuildTool } from './tools/types.ts';

/** Each of these rules applies only if the lines that the earlier steps left still have this many tokens. */
const MIN_REMAINING_TOKENS = { group: 1500, ranked: 4000 };

/** Applies the lossless encodings, and then each allowed rule to the lines that the earlier steps left. */
export function createBuildRewrites(
  lines: Lines,
  tools: readonly BuildTool[],
  context: CompressorContext,
): LineRewrite[] {
  const rows = normalizeBuildLines(lines);
  const isPlan = tools.some((tool) => tool.printsPlan);
  const claimedLines = new Uint8Array(lines.length);
  const claim = (rewrites: LineRewrite[]) => claimDisjointRanges(rewrites, claimedLines);
  const encodings = claim([...mergeDiagnostics(lines, rows), ...(isPlan ? collapseSimilarResources(lines) : [])]);

  const reportLines = findReportLines(rows);
  const roles = matchKnownPatterns(rows, context.allowedRules.includes('pattern') ? tools : [], reportLines);
  const requiredLines = findRequiredLines(rows, roles, reportLines).map((value, index) => claimedLines[index] || value);
  for (const index of findNotableLines(rows, roles, context.query)) requiredLines[index] = 1;
  for (const index of rows.keys()) if (requiredLines[index]) roles[index] = undefined;
  keepHeadings(rows, roles);

  const allowsRule = (rule: keyof typeof MIN_REMAINING_TOKENS): boolean =>
    context.allowedRules.includes(rule) &&
    estimateTokens(lines.all.filter((_, index) => !roles[index] && !claimedLines[index]).join('\n')) >=
      MIN_REMAINING_TOKENS[rule];
  const isSelectable = !isPlan && tools.some((tool) => tool.isCiSystem) && allowsRule('ranked');
  const selections = claim(isSelectable ? selectCiLines(lines, rows, roles, requiredLines, context) : []);
  const unclaimedRoles = roles.map((role, index) => (claimedLines[index] ? undefined : role));
  const patterns = getRawLinePatterns(tools);
  const omissions = createPatternOmissions(lines, rows, unclaimedRoles, patterns, claimedLines);
  const rewrites = [...encodings, ...selections, ...claim(omissions)];
  if (isPlan) return rewrites;

  const options = { claimedLines: claimedLines.map((value, index) => requiredLines[index] || value) };
  const summaries = allowsRule('group') ? summarizeLineGroups(lines, context, options) : [];
  if (summaries.length > 0 || context.isVerbatim) return [...rewrites, ...summaries];
  return [...rewrites, ...encodeTemplateLines(lines, context, options)];
}
