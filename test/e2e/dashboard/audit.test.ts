import { expect, test } from 'vitest';
import { runHeadroom } from '../../support/cli.ts';
import { createLogStep, generateServiceLog } from '../../support/conversations.ts';
import { TRANSCRIPT_WRITERS } from '../../support/transcripts.ts';
import { findAccessibilityViolations, isBrowserMissing, openDashboard, pollPage, readStat } from './browser.ts';

test.skipIf(isBrowserMissing)('the first run leads to an audit, which shows the command’s own figures', async () => {
  const { page, paths } = await openDashboard();
  const startAudit = () => page.getByRole('button', { name: 'Audit past sessions' }).click();
  await startAudit();
  await page.getByText('Found no transcript').waitFor();

  const input = { file_path: '<b>shop.log', old_string: generateServiceLog(0).split('\n')[100] };
  const steps = [createLogStep(0), { name: 'Edit', input, result: 'Done.', pauseMs: 600_000 }, createLogStep(1)];
  TRANSCRIPT_WRITERS.claude(paths.directory, steps, {
    tools: [{ name: 'Notebook', description: 'Edits a cell. '.repeat(99) }],
  });
  TRANSCRIPT_WRITERS.codex(paths.directory, [createLogStep(2)]);
  await startAudit();

  const { bill } = JSON.parse(runHeadroom(paths, ['audit', '--json']).stdout);
  await pollPage(() => readStat(page, 'Would have saved')).toBe(`${(bill.share * 100).toFixed(1)}%`);
  expect(await readStat(page, 'Edits that needed omitted text')).toBe('1');
  await page.getByRole('button', { name: 'Spent on unused tools' }).focus();
  expect(await page.getByRole('tooltip').innerText()).toContain('the definition of each tool');
  await page.getByText('Edit of <b>shop.log').waitFor();
  await page.getByText('Notebook (Claude Code)').waitFor();
  expect(await findAccessibilityViolations(page)).toEqual([]);
});
