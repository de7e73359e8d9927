import { mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createLogStep, sendSteps } from '../../support/conversations.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

const pollHealthIssues = ({ url }) =>
  expect.poll(async () => (await (await fetch(`${url}/health`)).json()).problems, { timeout: 10_000 });

it('reports invalid settings until they are fixed', async () => {
  const proxy = await startProxy();
  writeFileSync(proxy.home.settings, '{ broken');
  await pollHealthIssues(proxy).toEqual([expect.stringContaining('not valid JSON')]);
  writeFileSync(proxy.home.settings, '{}');
  await pollHealthIssues(proxy).toEqual([]);
});

it.each(['store', 'ledger'])(
  'reports a %s that cannot be opened until a later request uses it',
  async (databaseName) => {
    const home = createTempDataPaths();
    mkdirSync(home[databaseName]);
    const proxy = await startProxy({ home });
    await sendSteps(proxy, [createLogStep(1)]);
    await pollHealthIssues(proxy).toContainEqual(expect.stringContaining(home[databaseName]));
    rmdirSync(home[databaseName]);
    await sendSteps(proxy, [createLogStep(2)]);
    await pollHealthIssues(proxy).toEqual([]);
  },
);
