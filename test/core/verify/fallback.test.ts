import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { compressSample } from '../../support/compress.ts';
import { createLogStep, sendSteps } from '../../support/conversations.ts';
import { startProxy } from '../../support/service.ts';

// No real compressor is known to be rejected, so this one miscounts each omission.
vi.mock('../../../src/core/compress/log/index.ts', async (importOriginal) => {
  const { compressLog } = await importOriginal();
  const miscount = (segment) => (segment.type === 'gap' ? { ...segment, count: segment.count + 1 } : segment);
  return {
    async compressLog(payload, context) {
      const content = await compressLog(payload, context);
      return content && { ...content, segments: content.segments.map(miscount) };
    },
  };
});

it('sends the lossless form of a rejected result, and counts the rejection once', async () => {
  const proxy = await startProxy();
  const { result, ...call } = createLogStep(1);
  const lossless = await compressSample(result, { call, level: 'lossless' });
  for (const _request of [1, 2]) expect(await sendSteps(proxy, [createLogStep(1)])).toEqual([lossless.text]);

  const scrapeMetrics = async () => (await fetch(`${proxy.url}/metrics`)).text();
  await expect.poll(scrapeMetrics).toContain('headroom_verifier_rejections_total{check="count"} 1');
  expect(JSON.parse(readFileSync(proxy.home.jsonLog, 'utf8'))).toMatchObject({
    event: 'verifier-rejection',
    check: 'count',
  });
});
