import { expect, it } from 'vitest';
import { CODE_UNIT_BLOCK_SIZE } from '../../../src/core/text/code-units.ts';
import { VisibleText } from '../../../src/core/verify/visible-text.ts';

it.each([-8, -3, -1, 0])('compares a word that starts %i characters from the end of a block', (offset) => {
  const padding = ' '.repeat(CODE_UNIT_BLOCK_SIZE + offset);
  const visibleText = new VisibleText([{ type: 'shown', text: `${padding}refused` }]);
  expect(visibleText.findMissingWord(`${padding}refused`)).toBeUndefined();
  expect(visibleText.findMissingWord(`${padding}refuses`)).toBe('refuses');
});
