import { stripVTControlCharacters } from 'node:util';
import type { CharRange, Embedding } from '../compress/types.ts';
import { decodeEscapes } from '../text/escapes.ts';
import { Lines } from '../text/lines.ts';
import { quoteRange, Rejection } from './rejection.ts';

const LINE_NUMBER = /^(?: *\d+(?:[\t→-]|[:|] ?)?)?$/;

/** Checks that `embedding` is a true decoding of its span in `text`, and returns the ranges that it accounts for. */
export function verifyEmbedding(text: string, { encoding, span, text: decodedText }: Embedding): CharRange[] {
  const encodedText = text.slice(...span);
  const reject = (range: CharRange) =>
    new Rejection('decoding', `${quoteRange(text, range)} differs from its ${encoding} decoding.`);
  if (encoding === 'json-string') {
    if (decodeEscapes(encodedText) !== decodedText) throw reject(span);
    return [span];
  }
  const [encodedLines, decodedLines] = [new Lines(encodedText), decodedText.split('\n')];
  return encodedLines.all.flatMap((line, index) => {
    const start = span[0] + encodedLines.getRange(index)[0];
    const decodedLine = decodedLines[index] ?? '';
    const lineRange: CharRange = [start, start + line.length];
    if (encoding === 'line-numbers') {
      if (!line.endsWith(decodedLine) || !LINE_NUMBER.test(line.slice(0, line.length - decodedLine.length)))
        throw reject(lineRange);
      return [lineRange];
    }
    if (line === decodedLine || stripVTControlCharacters(line) === decodedLine) return [lineRange];
    return findDisplayedFrames(line, decodedLine, start);
  });
}

/** Returns the parts of `line` between carriage returns that `decodedLine` has. The others need an omission marker. */
function findDisplayedFrames(line: string, decodedLine: string, lineStart: number): CharRange[] {
  const displayedFrames = new Set(decodedLine.split('\r'));
  return [...line.matchAll(/[^\r]+/g)].flatMap(({ index, 0: rawFrame }): CharRange[] => {
    const frame = stripVTControlCharacters(rawFrame);
    const isDisplayed = displayedFrames.has(frame) || frame.includes('\b') || frame.trim() === '';
    return isDisplayed ? [[lineStart + index, lineStart + index + rawFrame.length]] : [];
  });
}
