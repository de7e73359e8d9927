import { expect, test } from 'vitest';
import { startProxy } from '../../support/service.ts';
import { AGENT_LOOPS, createOpenAiClient, createScriptedResponder } from './agent-loops.ts';

const RETRIEVE_CALL = { name: 'headroom_retrieve', input: { hash: '0123456789ab' } };

/** Streams one response through the OpenAI SDK's `responses.stream()`, from a model whose first round makes `calls`. */
async function streamWithHelper(calls) {
  const respond = createScriptedResponder(AGENT_LOOPS.responses, [calls]);
  const proxy = await startProxy({ respond, overrides: { injectRetrieve: true } });
  const request = { model: 'gpt', tools: [{ type: 'function', name: 'Bash' }], input: 'Why did it fail?' };
  return createOpenAiClient(proxy.url).responses.stream(request).finalResponse();
}

test('responses.stream() accepts a response from which the injected call was removed', async () => {
  const { output } = await streamWithHelper([RETRIEVE_CALL, { name: 'Bash', input: {} }]);
  expect(output.flatMap(({ name }) => name ?? [])).toEqual(['Bash']);
});

test('responses.stream() accepts a response merged from two rounds', async () => {
  expect(await streamWithHelper([RETRIEVE_CALL])).toMatchObject({ id: 'reply_0', output_text: 'Reply 0. Reply 1. ' });
});
