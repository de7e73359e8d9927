import type { OmissionRuleName } from '../compress/omission.ts';
import { createNoteSegment, hasOmittedSegment, shiftSpans } from '../compress/segments.ts';
import type { Segment } from '../compress/types.ts';
import { isTruncatedByAgent, splitEnvelope } from '../envelope/index.ts';
import type { RangeAnnotation } from '../store/types.ts';
import { Lines } from '../text/lines.ts';
import { getSpans, mergeRanges } from '../text/ranges.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { classifyToolCall } from '../tool-call/index.ts';
import { NO_YIELD, type YieldFunction } from '../util/async.ts';
import { exceedsDistinctCount } from '../util/collections.ts';
import { hashText } from '../util/hash.ts';
import { Rejection } from '../verify/rejection.ts';
import {
  computeTokenBudget,
  isOmissionCostEffective,
  MAX_EXPLICIT_LIMIT_LINES,
  MIN_RESULT_TOKENS,
  meetsMinimumSavings,
  OMISSION_RULE_NAMES,
  selectAllowedRules,
} from './cost-model.ts';
import { containsMarker, renderSegments } from './markers.ts';
import { type DeduplicatedContent, runCompressionStages } from './stages.ts';
import type { CompressionJob, CompressionOutput } from './types.ts';

/** The lossless form of a huge result is slow, so it is computed only if omission does not shrink the result enough. */
const HUGE_RESULT = { minDistinctLines: 5000, maxLossyRatio: 0.1 };

/** A verified and rendered form of a result. Its spans are offsets into the original. */
interface Candidate extends DeduplicatedContent {
  text: string;
  tokenCount: number;
}

/**
 * Compresses one tool result, or returns the reason for skipping it. Does not access the store.
 * The lossless form normally comes first: its size decides which rules may omit text, and it is the fallback.
 */
export async function compressToolResult(
  job: CompressionJob,
  yieldControl: YieldFunction = NO_YIELD,
): Promise<CompressionOutput> {
  const { text, call, query, level, retrievable, contextTokens, modelsDir } = job;
  const tokensBefore = estimateTokens(text);
  if (tokensBefore < MIN_RESULT_TOKENS) return { skipped: 'small' };
  if (containsMarker(text)) return { skipped: 'marked' };
  const callInfo = classifyToolCall(call);
  const { prefix, payload, suffix } = splitEnvelope(text);
  const lines = new Lines(text);
  const hash = hashText(text);
  const tokenBudget = job.tokenBudget ?? computeTokenBudget(tokensBefore, contextTokens, level);
  const dedupeContext = { sources: job.sources ?? [], yieldControl };
  let rejection: CompressionOutput['rejection'];

  async function createCandidate(allowedRules: readonly OmissionRuleName[]): Promise<Candidate | undefined> {
    const routerInput = { callInfo, query, level, allowedRules, tokenBudget, modelsDir };
    const content = await runCompressionStages(payload, routerInput, dedupeContext);
    await yieldControl();
    if (content instanceof Rejection) {
      rejection = { check: content.check, message: content.message };
      return undefined;
    }
    if (!content) return undefined;
    const segments = shiftSpans(content.segments, prefix.length);
    if (job.canStartClearing && retrievable && content.reliesOn.length > 0 && !hasOmittedSegment(segments))
      segments.push(createNoteSegment(`if that text was cleared, retrieve hash=${hash}`));
    const canStateRanges = hasOmittedSegment(segments) && !isTruncatedByAgent({ prefix, payload });
    const compressedText = prefix + renderSegments(segments, canStateRanges ? lines : undefined, hash) + suffix;
    return { ...content, segments, text: compressedText, tokenCount: estimateTokens(compressedText) };
  }

  // Each distinct line costs at least a token, so the lossless form of such a result would allow every rule.
  const isHuge =
    lines.length >= HUGE_RESULT.minDistinctLines && exceedsDistinctCount(lines.all, HUGE_RESULT.minDistinctLines - 1);
  let lossless = isHuge ? undefined : await createCandidate([]);
  const losslessTokens = Math.min(tokensBefore, lossless?.tokenCount ?? tokensBefore);
  const isExplicitlyLimited = callInfo.hasExplicitLimit && new Lines(payload).length <= MAX_EXPLICIT_LIMIT_LINES;
  const isOutlineRequested = job.isRequested && level === 'aggressive';
  let isBackedOff = false;

  /** If the output is rejected or does not pay, its known-pattern omissions alone still may. */
  async function selectLossyCandidate(allowedRules: readonly OmissionRuleName[]): Promise<Candidate | undefined> {
    const previousRejection = rejection;
    const candidate = await createCandidate(allowedRules);
    const riskiestRule = candidate && findRiskiestRule(candidate.segments);
    if (candidate && riskiestRule) {
      isBackedOff = job.backedOffKinds?.includes(candidate.kind) ?? false;
      if (isBackedOff) return undefined;
      const savedTokens = losslessTokens - candidate.tokenCount;
      // An agent that needs more than an outline reads the whole file again.
      const estimate =
        candidate.kind === 'code' && !isOutlineRequested
          ? ({ type: 'outline', savedTokens, retrievedTokens: tokensBefore } as const)
          : { type: riskiestRule, savedTokens };
      if (isOmissionCostEffective(estimate, contextTokens, job.prices)) return candidate;
    }
    const canRetry = rejection !== previousRejection || (riskiestRule && riskiestRule !== 'pattern');
    return canRetry && allowedRules.length > 1 ? selectLossyCandidate(['pattern']) : undefined;
  }

  // `| tail -50` on a build bounds its size, and does not ask for the passing tests in those lines.
  const canOmit = retrievable && level !== 'lossless' && (!isExplicitlyLimited || callInfo.actions.includes('build'));
  const allowedRules =
    isOutlineRequested && !isExplicitlyLimited
      ? OMISSION_RULE_NAMES
      : selectAllowedRules(isExplicitlyLimited ? 0 : losslessTokens);
  const lossy = canOmit ? await selectLossyCandidate(allowedRules) : undefined;
  if (isHuge && !(lossy && lossy.tokenCount <= tokensBefore * HUGE_RESULT.maxLossyRatio))
    lossless = await createCandidate([]);
  const best = lossy && lossy.tokenCount < (lossless?.tokenCount ?? Number.POSITIVE_INFINITY) ? lossy : lossless;
  if (!best || !meetsMinimumSavings(tokensBefore, best.tokenCount))
    return { skipped: isBackedOff ? 'backed-off' : 'no-gain', rejection };
  return {
    text: best.text,
    kind: best.kind,
    hash,
    tokensSaved: tokensBefore - best.tokenCount,
    isLossy: hasOmittedSegment(best.segments),
    reliesOn: best.reliesOn,
    marks: createRangeAnnotations(best.segments),
    rejection,
  };
}

const findRiskiestRule = (segments: readonly Segment[]): OmissionRuleName | undefined =>
  OMISSION_RULE_NAMES.findLast((name) =>
    segments.some((segment) => segment.type === 'gap' && segment.rule.name === name),
  );

/** Annotates every omitted range, and the ranges that were kept or replaced for a stated reason. */
function createRangeAnnotations(segments: readonly Segment[]): RangeAnnotation[] {
  return segments.flatMap((segment): RangeAnnotation[] => {
    const spans = mergeRanges(getSpans(segment));
    if (segment.type === 'gap') return spans.map((span) => ({ span, dropped: true }));
    const why = segment.type === 'note' ? segment.text : segment.reason;
    return why ? spans.map((span) => ({ span, dropped: false, why })) : [];
  });
}
