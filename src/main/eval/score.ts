import { isDeepStrictEqual } from 'node:util';
import { parseToolArguments } from '../../core/tool-call/index.ts';
import type { EvalCase, ModelAnswer } from './types.ts';

/** Only the end of a response is scored, because a copy of the context would contain every answer. */
const MAX_ANSWER_CHARS = 400;
const NUMBER = /(?<!\w)-?\d[\d,]*(\.\d+)?/g;
/** Scripts without spaces between words. */
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** Returns the words of `text` delimited by spaces, lowercased, without punctuation or English articles. */
function normalizeAnswer(text: string): string {
  const words = text
    .toLowerCase()
    .replace(UNSPACED_SCRIPT, ' $& ')
    .match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [text.trim()];
  const contentWords = words.filter((word) => !/^(an?|the)$/.test(word));
  return ` ${(contentWords.length > 0 ? contentWords : words).join(' ')} `;
}

/**
 * An expected text must occur at the end of the response, an expected number must be its last number, and an expected
 * call must have the expected arguments.
 */
export function isCorrectAnswer({ expected }: EvalCase, { text, calls }: ModelAnswer): boolean {
  if (!Array.isArray(expected)) {
    const expectedArguments = Object.entries(expected.arguments);
    const [call] = calls;
    return (
      call?.name === expected.name &&
      expectedArguments.every(([key, value]) => isDeepStrictEqual(parseToolArguments(call)[key], value))
    );
  }
  const tail = text.trim().slice(-MAX_ANSWER_CHARS);
  const lastNumber = Number(tail.match(NUMBER)?.at(-1)?.replaceAll(',', ''));
  return expected.some((answer) =>
    typeof answer === 'number' ? answer === lastNumber : normalizeAnswer(tail).includes(normalizeAnswer(answer)),
  );
}
