import type { Lines } from '../../text/lines.ts';
import { findTimestampEnd } from '../shared/timestamp.ts';
import type { CharRange } from '../types.ts';

/** The line range of one log event, including its stack trace or body. */
export interface LogRecord {
  from: number;
  to: number;
}

/** Unindented lines that continue a stack trace or a printed object. */
const TRACE_LINE =
  /^(?:Traceback \(|Caused by|During handling of|The above exception|goroutine \d+ \[|created by |[Ss]tack ?(?:back)?trace:|#\d+ |[\]})]|[\w.$]*(?:Error|Exception)(?::|\r?$)|[\w./-]+\.[\w.(*)]+\([^()]*\)\r?$)/;
/** A stack frame after the prefix that logcat and log collectors add to every line. */
const PREFIXED_FRAME = /\sat (?:async |new )?[\w$.<>/]+ ?\([^()]*\)\r?$/;
const PYTHON_FRAME = /^\s+File "/;
const STACK_FRAME = /^[ \t]+(?:at |File "|from \S+:\d|\/\S+:\d)/m;
/** A longer record is indented output under a heading, whose lines are separate records, unless it is a stack trace. */
const MAX_BODY_LINES = 40;
const LEADING_TIMESTAMP_CHARS = 32;
const MAX_FRAME_CHARS = 300;

/** Splits `lines` into records. A record that has a line in `claimedLines` is left out. */
export function splitLogRecords(lines: Lines, claimedLines?: Uint8Array): LogRecord[] {
  const records: LogRecord[] = [];
  let isInPythonTrace = false;
  for (const [index, line] of lines.all.entries()) {
    const lastRecord = records.at(-1);
    const isIndented = line === '' || line.charCodeAt(0) <= 32;
    // Python prints the exception name last and unindented, and the name can be any word.
    const isContinuation = isIndented
      ? !startsWithTimestamp(line)
      : isTraceLine(line) || (isInPythonTrace && findTimestampEnd(line) === undefined);
    isInPythonTrace = isIndented && (isInPythonTrace || PYTHON_FRAME.test(line));
    if (lastRecord && isContinuation) lastRecord.to++;
    else records.push({ from: index, to: index + 1 });
  }
  const splitRecords = records.flatMap((record) => splitLongBody(lines, record));
  if (!claimedLines?.includes(1)) return splitRecords;
  return splitRecords.filter(({ from, to }) => !claimedLines.subarray(from, to).includes(1));
}

function splitLongBody(lines: Lines, record: LogRecord): LogRecord | LogRecord[] {
  const { from, to } = record;
  if (to - from <= MAX_BODY_LINES || STACK_FRAME.test(lines.slice(from, to))) return record;
  return Array.from({ length: to - from }, (_, index) => ({ from: from + index, to: from + index + 1 }));
}

/** Returns the offsets of `record` without trailing whitespace, such as `\r` and blank lines. */
export function getRecordRange(lines: Lines, { from, to }: LogRecord): CharRange {
  const [start] = lines.getRange(from);
  return [start, start + lines.slice(from, to).trimEnd().length];
}

const startsWithTimestamp = (line: string): boolean =>
  /^\s+[[\d]/.test(line) && findTimestampEnd(line.trimStart().slice(0, LEADING_TIMESTAMP_CHARS)) !== undefined;

const isTraceLine = (line: string): boolean =>
  TRACE_LINE.test(line.slice(0, MAX_FRAME_CHARS)) ||
  (line.includes(')', line.length - 2) && PREFIXED_FRAME.test(line.slice(-MAX_FRAME_CHARS)));
