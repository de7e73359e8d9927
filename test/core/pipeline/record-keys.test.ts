import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { computeRecordKey, computeRecordKeys } from '../../../src/core/pipeline/record-keys.ts';
import { NO_YIELD } from '../../../src/core/util/async.ts';
import { createFuzzOptions } from '../../fuzz/support.ts';

it('computes the same keys with the hashes of earlier requests as without them', async () => {
  const body = { messages: [{ content: 'first result' }] };
  const createResult = (text) => ({ type: 'result', callId: 'call_0', text, path: ['messages', 0, 'content'] });
  const laterEntries = fc.array(
    fc.constantFrom(
      { type: 'user', text: 'a' },
      { type: 'user', text: 'b' },
      { type: 'assistant', text: 'a' },
      { type: 'call', id: 'call_0', name: 'Bash', input: 'ls' },
      { ...createResult('later result'), path: ['messages', 1, 'content'] },
    ),
    { maxLength: 6 },
  );
  const checkProperty = async (tail, session) => {
    const entries = [createResult('first result'), ...tail.map((entry) => ({ ...entry }))];
    const cachedKeys = await computeRecordKeys(entries, { body, session }, NO_YIELD);
    expect(cachedKeys).toEqual(await computeRecordKeys(entries, { session }, NO_YIELD));
  };
  await fc.assert(fc.asyncProperty(laterEntries, fc.constantFrom('', 's1'), checkProperty), createFuzzOptions(300));
});

it('computes the same key for a long result in the background, even with half of a surrogate pair', async () => {
  const result = { type: 'result', callId: 'toolu_01Xq7Lm2Pz9', text: `${'größe '.repeat(200_000)}\ud83d`, path: [] };
  const keys = await computeRecordKeys([result], {}, NO_YIELD);
  expect(keys.get(result)).toEqual({ key: computeRecordKey(result) });
});
