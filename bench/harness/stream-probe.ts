/** Runs the client and the provider of an event stream in a separate process, so that load generation delays neither. */
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createPostRequest } from './http-client.ts';
import { startBenchmarkProvider } from './mock-provider.ts';

/** Milliseconds between events, measured concurrently through the proxy and directly from the provider. */
export type EventIntervals = [proxied: number[], direct: number[]];

async function measureEventIntervals(stop: Promise<unknown>, url: string): Promise<number[]> {
  const [response] = (await once(createPostRequest(`${url}/v1/messages`, 'tick').end('{}'), 'response')) as [
    IncomingMessage,
  ];
  const intervals: number[] = [];
  let lastEventTime = performance.now();
  const recordInterval = (): void => {
    intervals.push(performance.now() - lastEventTime);
    lastEventTime = performance.now();
  };
  response.on('data', recordInterval);
  await stop;
  recordInterval();
  response.destroy();
  // Delayed events arrive in one burst, which counts as one interval.
  return intervals.filter((interval) => interval > 0.5);
}

const provider = await startBenchmarkProvider();
process.on('disconnect', () => process.exit()).send?.(provider.url);
for (;;) {
  const [serviceUrl] = await once(process, 'message');
  const stop = once(process, 'message');
  process.send?.(
    await Promise.all([measureEventIntervals(stop, serviceUrl), measureEventIntervals(stop, provider.url)]),
  );
}
