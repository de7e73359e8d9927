import { AnnotationIndex, findMarkerRanges, type RangeSummary } from '../text/annotations.ts';
import { findAnchors, KeyList } from './anchors.ts';
import { type DisplayLine, splitDisplayLines } from './display-lines.ts';
import type { FormattedText } from './json-format.ts';

/** An `unchanged` line occurs in the sent text exactly, and a `reformatted` one in another notation. */
export type LineStatus = Exclude<RangeSummary['status'], 'sent'> | 'unchanged' | 'reformatted' | 'unknown';

export interface OriginalLine extends DisplayLine {
  status: LineStatus;
  reason: string | undefined;
}

/** The original's lines `from` up to `to`, beside one sent line. A run that was not sent is one row, and either side may be empty. */
export interface AlignedRow {
  from: number;
  to: number;
  sentIndex: number | undefined;
}

/** An original and the text that was sent in its place, line by line. */
export interface Comparison {
  original: { text: string; lines: OriginalLine[]; annotations: AnnotationIndex };
  sent: { text: string; lines: DisplayLine[]; markerMask: Uint8Array };
  rows: AlignedRow[];
}

/** A longer sent text is aligned by a sample of its words, which bounds the time. */
const MAX_FULLY_COMPARED_CHARS = 500_000;
/** The keys that pair a run with its marker. */
const RUN_KEYS = { omitted: 0, replaced: 1 };
const OMISSION_MARKER = /^«\d+ [a-z ]+ not shown/;

const isRunStatus = (status?: LineStatus): status is keyof typeof RUN_KEYS =>
  status === 'omitted' || status === 'replaced';

/** Without `hasMarks`, as for an original restored from a request, a line that was not sent exactly is `unknown`. */
export function compareTexts(formatted: FormattedText, sentText: string, hasMarks: boolean): Comparison {
  const sent = { text: sentText, lines: splitDisplayLines(sentText), markerMask: new Uint8Array(sentText.length) };
  for (const range of findMarkerRanges(sentText)) sent.markerMask.fill(1, ...range);
  const sentLineTexts = new Set(sent.lines.map(({ start, end }) => sentText.slice(start, end)));

  const { text, marks, insertedLineStarts } = formatted;
  const annotations = new AnnotationIndex(text, marks, sentText);
  const lines = splitDisplayLines(text, insertedLineStarts).map(({ start, end, number }): OriginalLine => {
    const { status, reason } = annotations.summarizeRange(start, end);
    if (status !== 'sent') return { start, end, number, status, reason };
    const changedStatus = hasMarks ? 'reformatted' : 'unknown';
    const isUnchanged = sentLineTexts.has(text.slice(start, end));
    return { start, end, number, status: isUnchanged ? 'unchanged' : changedStatus, reason };
  });
  const original = { text, lines, annotations };
  return { original, sent, rows: alignLines(original, sent) };
}

function alignLines(original: Comparison['original'], sent: Comparison['sent']): AlignedRow[] {
  const samplingInterval = Math.ceil(sent.text.length / MAX_FULLY_COMPARED_CHARS) || 1;
  const { blockStarts, blockKeys } = groupOriginalLines(original, samplingInterval);
  const anchors = findAnchors(blockKeys, listSentKeys(sent, original.annotations.referenceMarkers, samplingInterval));
  const rows: AlignedRow[] = [];
  let [block, sentIndex] = [0, 0];
  function addRow(hasBlock: boolean, hasSentLine: boolean): void {
    const from = blockStarts[block] as number;
    const to = hasBlock ? (blockStarts[++block] as number) : from;
    rows.push({ from, to, sentIndex: hasSentLine ? sentIndex++ : undefined });
  }

  for (const [anchorBlock, anchorSentIndex] of [...anchors, [blockKeys.itemCount, sent.lines.length] as const]) {
    // Between anchors, text is paired with text in order. An unpaired marker or run gets a row of its own.
    while (block < anchorBlock || sentIndex < anchorSentIndex) {
      const [hasBlock, hasSentLine] = [block < anchorBlock, sentIndex < anchorSentIndex];
      const isMarker = hasSentLine && isMarkerLine(sent, sent.lines[sentIndex] as DisplayLine);
      const isRun = hasBlock && isRunStatus(original.lines[blockStarts[block] as number]?.status);
      const isOmissionPair = isRun && isMarker && OMISSION_MARKER.test(getLineText(sent, sentIndex));
      if (isOmissionPair) addRow(true, true);
      else addRow(hasBlock && !isMarker, hasSentLine && (isMarker || !isRun));
    }
    if (block < blockKeys.itemCount) addRow(true, true);
  }
  return rows;
}

/** A block is a line that was sent, or a run of lines that were not. */
function groupOriginalLines({ text, lines, annotations }: Comparison['original'], samplingInterval: number) {
  const blockStarts: number[] = [];
  const blockKeys = new KeyList(samplingInterval);
  const isNotSent = (offset: number): boolean => annotations.getStatus(offset) !== 'sent';
  for (const [index, { start, end, status }] of lines.entries()) {
    if (isRunStatus(status) && status === lines[index - 1]?.status) continue;
    blockStarts.push(index);
    if (isRunStatus(status)) blockKeys.addItem(RUN_KEYS[status]);
    else blockKeys.addTextItem(text, start, end, isNotSent);
  }
  blockStarts.push(lines.length);
  return { blockStarts, blockKeys };
}

/** A marker may quote omitted values, so its words are not keys. */
function listSentKeys(
  sent: Comparison['sent'],
  referenceMarkers: ReadonlySet<string>,
  samplingInterval: number,
): KeyList {
  const keys = new KeyList(samplingInterval);
  const isInMarker = (offset: number): boolean => sent.markerMask[offset] === 1;
  for (const [index, line] of sent.lines.entries()) {
    if (!isMarkerLine(sent, line)) keys.addTextItem(sent.text, line.start, line.end, isInMarker);
    else if (OMISSION_MARKER.test(getLineText(sent, index))) keys.addItem(RUN_KEYS.omitted);
    else if (referenceMarkers.has(getLineText(sent, index))) keys.addItem(RUN_KEYS.replaced);
    else keys.addItem();
  }
  return keys;
}

const isMarkerLine = ({ markerMask }: Comparison['sent'], { start, end }: DisplayLine): boolean =>
  markerMask[start] === 1 && !markerMask.subarray(start, end).includes(0);

const getLineText = ({ text, lines }: Comparison['sent'], index: number): string =>
  text.slice(lines[index]?.start, lines[index]?.end);
