import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runHeadroom } from '../../support/cli.ts';
import { createSteps, declareTool, writeHistory } from '../../support/history.ts';
import { findAccessibilityViolations, isBrowserMissing, openDashboard, pollPage } from './browser.ts';

const CLAUDE_SETTINGS = '{ "model": "opus" }\n';

test.skipIf(isBrowserMissing)('the first run leads to recommendations, which apply and undo', async () => {
  const { page, paths } = await openDashboard();
  const settingsPath = join(paths.directory, '.claude/settings.json');
  const clickButton = (name, scope = page) => scope.getByRole('button', { name, exact: true }).click();
  const findLever = (region, name) =>
    page.getByRole('region', { name: region, exact: true }).getByRole('article', { name });

  await clickButton('Find ways to save');
  await page.getByText('Not enough data yet').waitFor();
  expect(await findAccessibilityViolations(page)).toEqual([]);

  mkdirSync(join(paths.directory, '.claude'), { recursive: true });
  writeFileSync(settingsPath, CLAUDE_SETTINGS);
  const tools = ['Bash', 'Agent', '<b>Workflow'].map(declareTool);
  writeHistory(paths.directory, createSteps(9, { pauseIndexes: [2, 4, 6] }), { tools });
  await clickButton('Check again');
  const [{ forecast }] = JSON.parse(runHeadroom(paths, ['optimize', '--json']).stdout).recommendations;
  const keepWarm = findLever('Recommended for you', 'Keep the prompt cache warm');
  await keepWarm.getByText(`${(forecast.share * 100).toFixed(1)}% of the bill`).waitFor();

  await clickButton('Apply', findLever('Recommended for you', 'unused tools'));
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('checkbox', { name: 'Agent' }).uncheck();
  await dialog.getByText('"Agent"').waitFor({ state: 'detached' });
  await dialog.getByText('"<b>Workflow"').waitFor();
  expect(await findAccessibilityViolations(page)).toEqual([]);
  await clickButton('Apply', dialog);
  await findLever('Applied', 'unused tools').getByText('No new traffic yet').waitFor();
  expect(JSON.parse(readFileSync(settingsPath, 'utf8')).permissions).toEqual({ deny: ['<b>Workflow'] });

  writeHistory(paths.directory, createSteps(9), {
    count: 1,
    endsAt: Date.now() + 6 * 3_600_000,
    tools: tools.slice(0, 2),
  });
  await clickButton('Apply', keepWarm);
  await findLever('Applied', 'unused tools')
    .getByText(/% in 10 requests/)
    .waitFor();
  expect(runHeadroom(paths, ['config', 'get', 'keepWarm']).stdout).toBe('true\n');
  expect(await findAccessibilityViolations(page)).toEqual([]);

  await clickButton('Undo', findLever('Applied', 'unused tools'));
  await pollPage(() => readFileSync(settingsPath, 'utf8')).toBe(CLAUDE_SETTINGS);
});
