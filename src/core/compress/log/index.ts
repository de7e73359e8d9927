import { Lines } from '../../text/lines.ts';
import { classifyFile } from '../../tool-call/file-class.ts';
import type { ToolCallInfo } from '../../tool-call/types.ts';
import { memoizeLatest } from '../../util/memoize.ts';
import { sampleLines } from '../shared/sampling.ts';
import { parseLogLevel } from '../shared/severity.ts';
import { isSourceOrDocument } from '../shared/source-detection.ts';
import { findTimestampEnd } from '../shared/timestamp.ts';
import { compressProgramOutput } from '../text/collapse.ts';
import type { Compressor } from '../types.ts';

const MIN_TIMESTAMPED_LINES = 5;
const MIN_TIMESTAMPED_RATIO = 0.5;

/** Compresses output that its command, its file name or its timestamps and levels identify as a log. */
export const compressLog: Compressor = (payload, context) => {
  const isLogByCall = isLogCall(context.callInfo);
  const isLogByContent = looksLikeLog(payload);
  if (!isLogByCall && !isLogByContent) return undefined;
  // A file with a log-like name, such as `main.out`, may still be source code.
  const isCertain = isLogByCall && (isLogByContent || !context.isVerbatim);
  if (!isCertain && isSourceOrDocument(payload)) return undefined;
  const segments = compressProgramOutput(new Lines(payload), context, true);
  return segments && { kind: 'log', segments };
};

const isLogCall = ({ actions, files }: ToolCallInfo): boolean =>
  actions.every((action) => action === 'log' || action === 'read') &&
  files.every((file) => classifyFile(file) === 'log');

/** Whether at least half of the sampled unindented lines have a timestamp or a level. */
export const looksLikeLog = memoizeLatest((text): boolean => {
  const unindentedLines = sampleLines(text).filter((line) => /^ ?\S/.test(line));
  const timestampedLines = unindentedLines.filter((line) => findTimestampEnd(line) || parseLogLevel(line));
  return timestampedLines.length >= Math.max(MIN_TIMESTAMPED_LINES, unindentedLines.length * MIN_TIMESTAMPED_RATIO);
});
