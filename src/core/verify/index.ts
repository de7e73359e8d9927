import type { OmissionRuleName, RankedRule } from '../compress/omission.ts';
import type { CharRange, CompressedContent, ContentKind, OmittedSegment, Segment } from '../compress/types.ts';
import { Lines } from '../text/lines.ts';
import { getSpans } from '../text/ranges.ts';
import { verifyOmittedCount, verifyRepeat, verifySharedLabel } from './counts.ts';
import { computeCoverage, verifyCoverage } from './coverage.ts';
import { verifyEmbedding } from './embeddings.ts';
import { verifyFailuresVisible } from './failures.ts';
import { type GroupMask, IN_RECORD, verifyGroups } from './groups.ts';
import { verifyPatternRange } from './patterns.ts';
import { quoteRange, Rejection } from './rejection.ts';
import { VisibleText } from './visible-text.ts';
import { reportsOutcomes } from './vocabulary.ts';

interface VerifierContext {
  kind: ContentKind;
  allowedRules: readonly OmissionRuleName[];
  visibleText: VisibleText;
}

/** Checks a compressor's output against `original`. Returns the first failed check, or `undefined` if all pass. */
export function verifyContent(
  original: string,
  { kind, segments }: CompressedContent,
  allowedRules: readonly OmissionRuleName[],
): Rejection | undefined {
  try {
    verifyText(original, segments, 0, { kind, allowedRules, visibleText: new VisibleText(segments) });
    return undefined;
  } catch (error) {
    if (error instanceof Rejection) return error;
    throw error;
  }
}

/** Verifies the segments of the original, or of a text that is embedded `depth` levels deep. */
function verifyText(text: string, allSegments: readonly Segment[], depth: number, context: VerifierContext): void {
  const segmentsByOffset = Map.groupBy(allSegments, (segment) => segment.embeddings?.[depth]?.span[0]);
  const segments = segmentsByOffset.get(undefined) ?? [];
  const decodedRanges = [...segmentsByOffset.values()].flatMap((embeddedSegments) => {
    const embedding = embeddedSegments[0]?.embeddings?.[depth];
    if (!embedding) return [];
    verifyText(embedding.text, embeddedSegments, depth + 1, context);
    return verifyEmbedding(text, embedding);
  });

  const coverage = computeCoverage(text, segments, decodedRanges);
  verifyCoverage(text, coverage, context.visibleText);
  const groups = segments.flatMap((segment) => (segment.type === 'note' && segment.group) || []);
  const groupMask = groups.length > 0 ? verifyGroups(text, groups, context.visibleText) : undefined;
  let lines: Lines | undefined;
  const getLines = () => (lines ??= new Lines(text));
  for (const [index, segment] of segments.entries()) {
    if (segment.type === 'note') {
      verifyRepeat(text, segment, coverage);
      verifySharedLabel(text, segments, index);
    }
    if (segment.type !== 'gap') continue;
    verifyOmission(text, segment, groupMask, context);
    if (segment.rule.name === 'ranked') verifyRankedRule(text, segment, segment.rule, getLines);
  }
}

function verifyOmission(
  text: string,
  gap: OmittedSegment,
  groupMask: GroupMask | undefined,
  context: VerifierContext,
): void {
  const { rule, kind = context.kind } = gap;
  if (!context.allowedRules.includes(rule.name))
    throw new Rejection('rule', `Rule "${rule.name}" is not among the allowed rules [${context.allowedRules}].`);
  verifyOmittedCount(text, gap);
  for (const range of getSpans(gap)) {
    if (rule.name === 'pattern') {
      verifyPatternRange(text, range, rule, kind);
      continue;
    }
    if (rule.name === 'group') verifySummarized(text, range, groupMask);
    if (reportsOutcomes(kind)) verifyFailuresVisible(text, range, kind, groupMask, context.visibleText);
  }
}

function verifySummarized(text: string, [start, end]: CharRange, groupMask: GroupMask | undefined): void {
  for (let offset = start; offset < end; offset++) {
    if (
      !groupMask?.has(IN_RECORD, offset) &&
      text.charCodeAt(offset) > 0x20 &&
      /[\p{L}\p{N}]/u.test(text.charAt(offset))
    )
      throw new Rejection('summary', `No summary describes omitted ${quoteRange(text, [offset, end])}.`);
  }
}

function verifyRankedRule(
  text: string,
  gap: OmittedSegment,
  { titles = [], firstLine }: RankedRule,
  getLines: () => Lines,
): void {
  if (firstLine !== undefined && firstLine !== getLines().findLineIndex(gap.span?.[0] ?? -1) + 1)
    throw new Rejection('count', `Omitted range ${gap.span} does not start on line ${firstLine}.`);
  if (titles.length === 0) return;
  const omittedText = getSpans(gap)
    .map((range) => text.slice(...range))
    .join('\n');
  const falseWord = titles.flatMap((title) => title.split(' ')).find((word) => !omittedText.includes(word));
  if (falseWord) throw new Rejection('summary', `Title word "${falseWord}" is not in the omitted text.`);
}
