import { expect, it, onTestFinished } from 'vitest';
import { createLedgerThread } from '../../../src/main/service/ledger-client.ts';
import { createTempDataPaths } from '../../support/service.ts';

it('the ledger thread completes tasks in call order, including those queued while it starts', async () => {
  const location = createTempDataPaths();
  const thread = createLedgerThread();
  onTestFinished(() => thread.close());
  const completedIndexes = [];
  const runTask = (index) =>
    thread
      .run('ledger', { location, operation: index % 2 ? 'quota' : 'metrics', argument: undefined, prices: {} })
      .then(() => completedIndexes.push(index));
  const startupTasks = [0, 1, 2, 3].map(runTask);
  await startupTasks[0];
  await Promise.all([...startupTasks, ...[4, 5, 6, 7].map(runTask)]);
  expect(completedIndexes).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});
