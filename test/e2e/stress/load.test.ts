import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PATHOLOGICAL_INPUTS } from '../../../bench/data/pathological-inputs.ts';
import { createRange } from '../../../bench/harness/timing.ts';
import { createLogStep, findMarkerHash, generateServiceLog } from '../../support/conversations.ts';
import {
  createConversations,
  expectIdle,
  postRequest,
  runConcurrently,
  sendAndGetResults,
  setUpStressTest,
} from './support.ts';

it('keeps the prefixes stable and the originals retrievable in 50 concurrent conversations', async () => {
  const proxy = await (await setUpStressTest()).start();
  await runConcurrently(createConversations(50), async (conversation) => {
    await conversation.sendTurns(6, proxy);
    expect(conversation.compressedCount).toBe(6);
    await conversation.expectOriginals(proxy);
  });
  await expectIdle(proxy);
});

it('compresses 20 concurrent requests of 5 MB without blocking a stream', async () => {
  let upstream;
  const stream = (_request, response) => {
    upstream = response.writeHead(200, { 'content-type': 'text/event-stream' });
    upstream.flushHeaders();
  };
  const proxy = await (await setUpStressTest({ stream })).start();
  const events = (await postRequest(proxy, '{}', 'stream')).body.pipeThrough(new TextDecoderStream()).getReader();
  const log = generateServiceLog(0, 84_000);
  let completedCount = 0;
  const load = runConcurrently(createRange(20), async (number) => {
    const [sent] = await sendAndGetResults(proxy, [
      { ...createLogStep(number), result: `${log}\nend of ${number}` },
    ]).finally(() => completedCount++);
    expect(findMarkerHash(sent)).toBeDefined();
  });

  // If the large requests blocked the stream, no event would arrive between two of their responses.
  const progressSeen = new Set();
  for (let count = 0; completedCount < 20; count++) {
    upstream.write(`data: ${count}\n\n`);
    expect((await events.read()).value).toBe(`data: ${count}\n\n`);
    progressSeen.add(completedCount);
  }
  upstream.end();
  await load;
  expect(progressSeen.size).toBeGreaterThan(10);
  await expectIdle(proxy);
});

it('preserves a 10 MB line, JSON nested 10,000 deep and a lone "+++" line', async () => {
  const proxy = await (await setUpStressTest()).start();
  const texts = [
    PATHOLOGICAL_INPUTS['one line of words'](1e7),
    PATHOLOGICAL_INPUTS['deeply nested JSON'](20_000),
    `${generateServiceLog()}\n+++`,
  ];
  for (const result of texts) {
    for (const command of ['./run', 'git diff']) {
      const [sent] = await sendAndGetResults(proxy, [{ id: command, name: 'Bash', input: { command }, result }]);
      const stored =
        findMarkerHash(sent) && (await (await fetch(`${proxy.url}/v1/retrieve/${findMarkerHash(sent)}`)).json());
      expect((stored?.original_content ?? sent) === result).toBe(true);
    }
  }
  await expectIdle(proxy);
});

it.runIf(process.platform === 'linux')('leaks no file descriptors over 10,000 requests', async () => {
  const proxy = await (await setUpStressTest()).start();
  async function countDescriptorsAfterRequests(first, count) {
    await runConcurrently(createRange(4), async (client) => {
      for (let number = first + client; number < first + count; number += 4)
        await sendAndGetResults(proxy, [{ ...createLogStep(0), result: generateServiceLog(number, 60) }]);
    });
    await expectIdle(proxy);
    return readdirSync(`/proc/${proxy.child.pid}/fd`).length;
  }
  const halfwayCount = await countDescriptorsAfterRequests(0, 5000);
  expect(await countDescriptorsAfterRequests(5000, 5000)).toBeLessThan(halfwayCount + 10);
});
