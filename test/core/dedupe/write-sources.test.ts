import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { WriteSourceCache } from '../../../src/core/dedupe/write-sources.ts';

const createWriteCall = (input, id = 'call_1') => ({ type: 'call', id, name: 'Write', input });

it.each([
  ['parsed', (input) => input],
  ['serialized', JSON.stringify],
])('caches the source of a %s input, separately for each call ID and input', (_name, serializeInput) => {
  const cache = new WriteSourceCache();
  const input = serializeInput({ content: 'first' });
  const source = cache.getSource(createWriteCall(input));
  expect(source.text).toBe('first');
  expect(cache.getSource(createWriteCall(input))).toBe(source);
  expect(cache.getSource(createWriteCall(input, 'call_2')).callId).toBe('call_2');
  expect(cache.getSource(createWriteCall(serializeInput({ content: 'second' }))).text).toBe('second');
});

it('releases a parsed input once no request references it', async () => {
  setFlagsFromString('--expose-gc');
  const cache = new WriteSourceCache();
  const input = new WeakRef({ content: 'text', attachment: 'of any size' });
  expect(cache.getSource(createWriteCall(input.deref())).text).toBe('text');
  await nextTurn();
  runInNewContext('gc')();
  expect(input.deref()).toBeUndefined();
  expect(cache.getSource(createWriteCall({ content: 'still in use' })).text).toBe('still in use');
});
