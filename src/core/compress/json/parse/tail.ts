import type { JsonNode } from '../tree.ts';
import { JsonTreeParser } from './parser.ts';

/** A comma inside a string may be followed by a little valid JSON, but not by this ratio of the text. */
const MIN_COVERAGE_RATIO = 0.5;
/** Bounds the failed attempts to this many passes over the text. */
const MAX_PASS_COUNT = 3;

/**
 * Parses the end of a JSON document whose middle was cut, from the first comma after `from` at which it is valid.
 * Returns the remainder of each container that was open there, innermost first, or `[]` if there is no such comma.
 */
export function parseJsonTail(text: string, from: number): JsonNode[] {
  const tailLength = text.length - from;
  let remainingChars = tailLength * MAX_PASS_COUNT;
  for (let comma = text.indexOf(',', from); comma !== -1 && remainingChars > 0; comma = text.indexOf(',', comma + 1)) {
    const parser = new JsonTreeParser(text, comma);
    const parts: JsonNode[] = [];
    for (let part = parser.parseRemainder(); part; part = parser.parseRemainder()) parts.push(part);
    if ((parts.at(-1)?.end ?? comma) - comma >= tailLength * MIN_COVERAGE_RATIO)
      return parts.filter((part) => 'items' in part && part.items.length > 0);
    remainingChars -= parser.end - comma;
  }
  return [];
}
