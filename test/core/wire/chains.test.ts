import { expect, test } from 'vitest';
import { ResponseChainCache } from '../../../src/core/wire/chains.ts';
import { responsesWireFormat } from '../../../src/core/wire/responses/index.ts';

const recordResponse = (chainCache, id, previous_response_id) =>
  chainCache.recordResponse({ input: `before ${id}`, previous_response_id }, 100, responsesWireFormat, {
    id,
    items: [{ content: id }],
  });
const expandContents = (chainCache, id) =>
  chainCache
    .expandRequest({ input: [{ content: 'new' }], previous_response_id: id }, responsesWireFormat)
    .body.input.map((item) => item.content);

test('a fork expands to its own ancestors only', () => {
  const chainCache = new ResponseChainCache();
  recordResponse(chainCache, 'root');
  recordResponse(chainCache, 'left', 'root');
  recordResponse(chainCache, 'right', 'root');
  expect(expandContents(chainCache, 'left')).toEqual(['before root', 'root', 'before left', 'left', 'new']);
});

test('evicts the least recently used link when full', () => {
  const chainCache = new ResponseChainCache(300);
  recordResponse(chainCache, 'used');
  recordResponse(chainCache, 'idle');
  expandContents(chainCache, 'used');
  recordResponse(chainCache, 'latest');
  expect(expandContents(chainCache, 'idle')).toEqual(['new']);
  expect(expandContents(chainCache, 'used')).toEqual(['before used', 'used', 'new']);
});

test('terminates when a provider repeats a response id', () => {
  const chainCache = new ResponseChainCache();
  recordResponse(chainCache, 'same', 'same');
  expect(expandContents(chainCache, 'same')).toEqual(['before same', 'same', 'new']);
});

test('sets serverClearsResults if a result precedes a compaction', () => {
  const [result, compaction] = [{ type: 'function_call_output', call_id: 'a', output: '' }, { type: 'compaction' }];
  expect(responsesWireFormat.parseRequest({ input: [result, compaction] }).serverClearsResults).toBe(true);
  expect(responsesWireFormat.parseRequest({ input: [compaction, result] }).serverClearsResults).toBe(false);
});
