import { expect, it } from 'vitest';
import { yieldToEventLoop } from '../../../src/main/service/scheduler.ts';

const blockThread = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 12);

it('runs timers between the tasks of a burst, and runs small tasks before large ones', async () => {
  const order = [];
  const tickTimer = setInterval(() => order.push('tick'), 1);
  async function runTask(name, bytes) {
    await yieldToEventLoop(bytes);
    await yieldToEventLoop();
    order.push(name);
    blockThread();
  }
  yieldToEventLoop();
  blockThread();
  await Promise.all([runTask('large', 5e6), runTask('as large', 5e6), runTask('small', 1e3)]);
  clearInterval(tickTimer);
  expect(order.join()).toMatch(/small(,tick)+,large(,tick)+,as large/);
});
