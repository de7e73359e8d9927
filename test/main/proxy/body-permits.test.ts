import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { withBodyPermit } from '../../../src/main/service/proxy/request-body.ts';

const LARGE_BODY_BYTES = 5e6;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.runAllTimersAsync().then(() => vi.useRealTimers()));

/** Starts a request whose read and process steps the test resolves or rejects. */
function startRequest(byteCount) {
  const request = { hasStarted: false, read: Promise.withResolvers(), process: Promise.withResolvers() };
  const readBody = () => {
    request.hasStarted = true;
    return request.read.promise;
  };
  request.result = withBodyPermit(byteCount, readBody, () => request.process.promise).catch((error) => error);
  return request;
}

async function getStartedFlagsAfter(delayMs, requests) {
  await vi.advanceTimersByTimeAsync(delayMs);
  return requests.map(({ hasStarted }) => hasStarted);
}

it('processes at most two large bodies concurrently, and small ones immediately', async () => {
  const requests = [LARGE_BODY_BYTES, LARGE_BODY_BYTES, LARGE_BODY_BYTES, LARGE_BODY_BYTES, 1000].map(startRequest);
  for (const { read } of requests) read.resolve();
  expect(await getStartedFlagsAfter(500, requests)).toEqual([true, true, false, false, true]);
  requests[0].process.resolve('sent');
  expect(await getStartedFlagsAfter(0, requests)).toEqual([true, true, true, false, true]);
  expect(await requests[0].result).toBe('sent');
});

it('releases a permit exactly once when an upload is slow or fails', async () => {
  const requests = Array(7).fill(LARGE_BODY_BYTES).map(startRequest);
  requests[0].read.reject(new Error('gone'));
  expect(await getStartedFlagsAfter(0, requests)).toEqual([true, true, true, false, false, false, false]);
  expect(await getStartedFlagsAfter(150, requests)).toEqual([true, true, true, true, true, false, false]);
  for (const step of ['read', 'process']) requests[1][step].resolve();
  expect(await getStartedFlagsAfter(0, requests)).toEqual([true, true, true, true, true, false, false]);
});
