import { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { sumBy } from '../../util/collections.ts';
import type { OmissionRule } from '../omission.ts';
import { createNoteSegment } from '../segments.ts';
import { applyRewrites, computeLineCoverage } from '../shared/line-ranges.ts';
import type { CharRange, Compressor, CompressorContext, Segment } from '../types.ts';
import { formatFileHeader, INDEX_LINE, summarizeGeneratedFile } from './files.ts';
import { HunkFormatter } from './hunks.ts';
import { type FileDiff, parseFileDiffs } from './parse.ts';
import { RenameEncoder } from './renames.ts';

/** Context is trimmed only if the hunks exceed this multiple of the token budget. */
const TRIM_CONTEXT_BUDGET_FACTOR = 1.5;
/** The command chose its context, or prints a word diff, in which a line without a sign can hold a change. */
const CONTEXT_OPTION = /\s(-U ?\d|--unified|-W\b|--function-context|--word-diff|--color-words)/;
const PATCH_FILE = /\.(patch|diff|rej)$/;
/** Minimum fraction of diff lines if the call is not a diff command. Test runners print diffs in their failures. */
const MIN_DETECTED_COVERAGE = 0.7;

/** Compresses unified diffs. Every changed line of source is kept; lock files and generated files are summarized. */
export const compressDiff: Compressor = (payload, context) => {
  const { callInfo, allowedRules } = context;
  const isDiffCommand = callInfo.actions.includes('diff');
  if (context.isVerbatim && (!isDiffCommand || callInfo.files.some((file) => PATCH_FILE.test(file)))) return undefined;
  if (!payload.includes('\n@@ -')) return undefined;
  const lines = new Lines(payload);
  const files = parseFileDiffs(lines);
  if (files.length === 0 || (!isDiffCommand && computeLineCoverage(files, lines) < MIN_DETECTED_COVERAGE))
    return undefined;

  const summaries = files.map((file) =>
    allowedRules.includes('ranked') ? summarizeGeneratedFile(file, lines, callInfo.command) : undefined,
  );
  const sourceFiles = files.filter((_, index) => !summaries[index]);
  const renames = new RenameEncoder(
    lines,
    sourceFiles.flatMap(({ hunks }) => hunks),
  );
  const formatter = new HunkFormatter(lines, shouldTrimContext(sourceFiles, lines, context), renames);
  const indexSpans: CharRange[] = [];
  const rewrites = files.map((file, index) => ({
    ...file,
    segments: [
      formatFileHeader(file, lines, allowedRules.includes('pattern') ? indexSpans : undefined),
      ...(summaries[index] ?? file.hunks.flatMap((hunk) => formatter.format(hunk, file.path))),
    ],
  }));
  const omissions = [
    ...omitLines(lines, indexSpans, 'blob-id line', { name: 'pattern', patterns: [INDEX_LINE] }),
    ...omitLines(lines, formatter.omittedSpans, 'unchanged context line', { name: 'ranked' }),
  ];
  rewrites[0]?.segments.unshift(
    ...(omissions.length > 0 ? omissions : [createNoteSegment('file headers shortened')]),
    ...renames.createLegend(),
  );
  return { kind: 'diff', segments: applyRewrites(lines, rewrites) };
};

function shouldTrimContext(files: FileDiff[], lines: Lines, context: CompressorContext): boolean {
  if (!context.allowedRules.includes('ranked') || CONTEXT_OPTION.test(context.callInfo.command ?? '')) return false;
  const tokenCount = sumBy(files, ({ from, to }) => estimateTokens(lines.slice(from, to)));
  return tokenCount > context.tokenBudget * TRIM_CONTEXT_BUDGET_FACTOR;
}

/** Creates one omission for the lines of `spans`, which lie throughout the diff. */
function omitLines(lines: Lines, spans: CharRange[], unit: string, rule: OmissionRule): Segment[] {
  const count = sumBy(spans, ([start, end]) => lines.findLineIndex(end) - lines.findLineIndex(start) + 1);
  return count > 0 ? [{ type: 'gap', rule, count, unit, scatteredSpans: spans }] : [];
}
