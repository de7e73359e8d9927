import { describe, expect, it } from 'vitest';
import { splitIntoRows } from '../../../src/core/compress/shared/content-rows.ts';
import { verifyLineReferences, verifySubstringReferences } from '../../../src/core/verify/back-references.ts';

const file = ['alpha', 'beta', 'gamma', 'delta', 'alpha', 'beta', 'gamma', 'epsilon'];
const numberLines = (lines, first = 1) => lines.map((line, index) => `${first + index}\t${line}`).join('\n');
const createSource = (callId, label, text, fields = {}) => ({ id: callId, callId, label, text, ...fields });
const sources = [
  createSource('a', 'Read of a.ts', numberLines(['one', 'two', 'three', 'four']), { numbering: 'tool' }),
  createSource('b', 'Read of a.ts', '«most line numbers are left out»\n10\talpha\nbeta\ngamma\n13\tdelta', {
    numbering: 'tool',
  }),
  createSource('c', 'Write of a.ts', file.join('\n'), { isWrite: true }),
  createSource('d', '`git diff`', '@@ -1 +1,3 @@\n alpha\n+beta\n+gamma', { isDiff: true }),
];

/** Replaces lines 6 and 7 of `file` with a note. */
function verifyNote(noteText, isNumbered = true) {
  const text = isNumbered ? numberLines(file) : file.join('\n');
  const rows = splitIntoRows([{ type: 'shown', text }], isNumbered ? /^(\d+)\t/ : undefined);
  return verifyLineReferences(rows, rows.toSpliced(5, 2, { type: 'note', text: noteText }), sources, (result) => result)
    ?.check;
}

describe('a line back-reference', () => {
  it.each([
    ['lines 6-7: same as lines 11-12 in the 2nd Read of a.ts', true],
    ['lines 6-7: same as lines 2-3 written by your earlier Write of a.ts', true],
    ['2 lines: same as lines 3-4 shown by the earlier `git diff`, without its +/- column', false],
    ['lines 6-7: same as lines 2-3 above', true],
    ['2 lines: same as after the first copy of the line above', false],
  ])('is accepted: %s', (noteText, isNumbered) => {
    expect(verifyNote(noteText, isNumbered)).toBeUndefined();
  });

  it.each([
    ['a shifted source range', 'lines 6-7: same as lines 12-13 in the 2nd Read of a.ts'],
    ['a source range of another length', 'lines 6-7: same as lines 11-13 in the 2nd Read of a.ts'],
    ['a shifted target range', 'lines 5-6: same as lines 11-12 in the 2nd Read of a.ts'],
    ['too few lines', 'line 6: same as line 11 in the 2nd Read of a.ts'],
    ['the wrong call', 'lines 6-7: same as lines 2-3 in the 1st Read of a.ts'],
    ['an ambiguous call', 'lines 6-7: same as lines 11-12 in the earlier Read of a.ts'],
    ['no call before it', 'lines 6-7: same as lines 11-12 in that same call'],
    ['a result in place of a write', 'lines 6-7: same as lines 2-3 shown by the earlier Write of a.ts'],
    ["no mention of a diff's signs", 'lines 6-7: same as lines 3-4 shown by the earlier `git diff`'],
    ['other lines of its own result', 'lines 6-7: same as lines 3-4 above'],
    ['unknown wording', 'two lines as before'],
  ])('with %s is rejected', (_what, noteText) => {
    expect(verifyNote(noteText)).toBe('reference');
  });
});

it('a substring back-reference is accepted only with its true length and source', () => {
  const text = Array.from({ length: 60 }, (_, index) => `word${index}`).join(' ');
  const substringSources = [createSource('a', '`gh issue list`', `body: ${text}`), ...sources];
  const verifySubstring = (noteText) =>
    verifySubstringReferences(
      [{ type: 'shown', text }],
      [
        { type: 'shown', text: text.slice(0, 50) },
        { type: 'note', text: noteText, inline: true },
        { type: 'shown', text: text.slice(350), inline: true },
      ],
      substringSources,
    )?.check;
  expect(verifySubstring('as in the earlier `gh issue list` for 300 characters, up to')).toBeUndefined();
  expect(verifySubstring('as in the earlier `gh issue list` for 299 characters, up to')).toBe('reference');
  expect(verifySubstring('as in the 1st Read of a.ts for 300 characters, up to')).toBe('reference');
});
