import { Lines } from '../../text/lines.ts';
import { applyRewrites, claimDisjointRanges, computeLineCoverage, type LineRewrite } from '../shared/line-ranges.ts';
import type { Compressor, CompressorContext } from '../types.ts';
import { rewriteAptPackages } from './apt.ts';
import { rewriteLongListings } from './long-format.ts';
import { rewritePackages } from './packages.ts';
import { rewritePaths } from './paths.ts';
import { rewriteSizes } from './sizes.ts';
import { rewriteTrees } from './tree.ts';

/** Minimum fraction of listing lines if the call is not a list or search command. */
const MIN_DETECTED_COVERAGE = 0.7;
/** Long output with no listing in this many leading characters is declined without parsing the rest. */
const DETECTION_SAMPLE_CHARS = 20_000;

/** Each rewrites the line ranges in its format. If ranges overlap, the earlier rewriter takes precedence. */
const LISTING_REWRITERS: ((lines: Lines, context: CompressorContext) => LineRewrite[])[] = [
  rewriteLongListings,
  rewriteTrees,
  rewritePackages,
  rewriteAptPackages,
  rewriteSizes,
  rewritePaths,
];

/** Compresses file and package listings by printing what their entries have in common once. */
export const compressListing: Compressor = (payload, context) => {
  const { actions } = context.callInfo;
  const isExpected = actions.includes('list') || actions.includes('search');
  if (context.isVerbatim && !actions.includes('list')) return undefined;
  const isLong = payload.length > 2 * DETECTION_SAMPLE_CHARS;
  if (!isExpected && isLong && !containsListing(payload.slice(0, DETECTION_SAMPLE_CHARS), context)) return undefined;
  const lines = new Lines(payload);
  const candidates = LISTING_REWRITERS.flatMap((rewriter) => rewriter(lines, context));
  const rewrites = claimDisjointRanges(candidates, new Uint8Array(lines.length));
  if (rewrites.length === 0 || (!isExpected && computeLineCoverage(rewrites, lines) < MIN_DETECTED_COVERAGE))
    return undefined;
  return { kind: 'listing', segments: applyRewrites(lines, rewrites) };
};

const containsListing = (text: string, context: CompressorContext): boolean =>
  LISTING_REWRITERS.some((rewriter) => rewriter(new Lines(text), context).length > 0);
