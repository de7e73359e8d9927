import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createLogStep } from '../../support/conversations.ts';
import { callServiceUrl, createTempDataPaths } from '../../support/service.ts';
import {
  findAccessibilityViolations,
  isBrowserMissing,
  listPageTitles,
  navigateTo,
  openDashboard,
  pollPage,
} from './browser.ts';

/** Every file of Claude Code's in a home directory, with its text. */
const readClaudeFiles = ({ directory }) =>
  Object.fromEntries(
    readdirSync(directory, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
      .filter((path) => path.includes('.claude'))
      .map((path) => [path, readFileSync(path, 'utf8')]),
  );

describe.skipIf(isBrowserMissing)('agents', () => {
  test('a first run wraps an agent and turns green, and unwrapping leaves its files as they were', async () => {
    const paths = createTempDataPaths();
    const settings = join(paths.directory, '.claude', 'settings.json');
    mkdirSync(join(paths.directory, '.claude'));
    writeFileSync(settings, '{\r\n\t"model": "opus",\r\n\t"env": {\r\n\t\t"EDITOR": "vi"\r\n\t}\r\n}\r\n');
    const before = readClaudeFiles(paths);
    const { page, send, service } = await openDashboard({ paths });
    const toggle = page.getByRole('switch', { name: 'Claude Code' });
    const dialog = page.getByRole('dialog');

    await toggle.click();
    expect(await dialog.getByRole('list').first().innerText()).toMatch(
      /headroom_retrieve without asking.*when you log in/s,
    );
    await dialog.getByText('Show the exact changes').click();
    await dialog.getByText(settings).waitFor();
    expect(await dialog.innerText()).toContain(service.url);
    expect(await dialog.innerText()).toMatch(/Open sessions.*statusline --agent claude/s);
    await dialog.getByRole('checkbox', { name: 'status line' }).uncheck();
    await pollPage(() => dialog.innerText()).not.toContain('statusline --agent claude');
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await page.keyboard.press('Escape');
    expect(readClaudeFiles(paths)).toEqual(before);

    await toggle.press('Space');
    await dialog.getByRole('button', { name: 'Switch on' }).click();
    await pollPage(() => toggle.isChecked()).toBe(true);
    expect(readFileSync(settings, 'utf8')).toContain(service.url);
    await send([createLogStep(1)]);
    await page.getByText('It works. Claude Code came through').waitFor();

    await navigateTo(page, 'Agents');
    await toggle.click();
    await dialog.getByRole('button', { name: 'Switch off' }).click();
    await pollPage(() => toggle.isChecked()).toBe(false);
    expect(readClaudeFiles(paths)).toEqual(before);
  });

  test('a failed request, a replaced base URL and a stopped service are not shown as working', async () => {
    const paths = createTempDataPaths();
    const respond = (_request, response) => response.writeHead(502).end();
    const { page, send, service } = await openDashboard({ paths, respond });
    await callServiceUrl(paths, `${service.url}/control/agents/claude`, 'PUT', { wrapped: true });
    await page.getByText('Waiting for its first request').waitFor();
    await send([createLogStep(1)]);
    await page.getByText('Failing', { exact: true }).waitFor();
    expect(await page.locator('.checklist > li').nth(2).innerText()).toMatch(/failed with status 502/);
    expect(await page.getByText('It works').count()).toBe(0);

    writeFileSync(join(paths.directory, '.claude', 'settings.json'), '{}');
    await navigateTo(page, 'Agents');
    expect(await listPageTitles(page)).toContain('First run');
    await page.getByText('Not routed', { exact: true }).waitFor();
    await page.getByRole('button', { name: 'Repair' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Apply' }).click();
    await page.getByText('Waiting for its first request').waitFor();

    service.child.kill('SIGSTOP');
    const notResponding = page.getByText('Not responding', { exact: true });
    await notResponding.waitFor().finally(() => service.child.kill('SIGCONT'));
    await notResponding.waitFor({ state: 'hidden' });
  });

  test('the preview offers both modes of Claude Code, and the mode can be changed later', async () => {
    const paths = createTempDataPaths();
    writeFileSync(join(paths.directory, '.claude.json'), '{"oauthAccount":{"organizationType":"claude_team"}}');
    const { page, service } = await openDashboard({ paths });
    const dialog = page.getByRole('dialog');
    const readSettings = () => readFileSync(join(paths.directory, '.claude', 'settings.json'), 'utf8');
    await navigateTo(page, 'Agents');
    await page.getByRole('switch', { name: 'Claude Code' }).click();
    await dialog.getByText('still calls its provider directly').waitFor();
    expect(await dialog.innerText()).not.toContain('when you log in');
    await dialog.getByRole('button', { name: 'Switch on' }).click();

    await page.getByRole('button', { name: 'Mode: Plugin' }).click();
    expect(readSettings()).not.toContain(service.url);
    await dialog.getByRole('radio', { name: /^Plugin/, checked: true }).press('ArrowDown');
    await dialog.getByText("switches off your organization's server-managed settings").waitFor();
    expect(
      await dialog
        .getByRole('radio', { name: /^Proxy/ })
        .and(page.locator(':focus'))
        .isChecked(),
    ).toBe(true);
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await dialog.getByRole('button', { name: 'Apply' }).click();
    await page.getByRole('button', { name: 'Mode: Proxy' }).waitFor();
    expect(readSettings()).toContain(service.url);
  });

  test('a preview shows no password from a last line without a newline, and undetected agents are folded', async () => {
    const paths = createTempDataPaths();
    mkdirSync(join(paths.directory, '.gemini'));
    writeFileSync(join(paths.directory, '.gemini', '.env'), 'GEMINI_API_KEY=fake\nDATABASE=postgres://me:hush@db/shop');
    writeFileSync(
      join(paths.directory, '.gemini', 'settings.json'),
      '{"security":{"auth":{"selectedType":"gemini-api-key"}}}',
    );
    const { page, service } = await openDashboard({ paths });
    await navigateTo(page, 'Agents');
    await page.getByText('supported agents not found').waitFor();
    expect(await page.getByText('Goose', { exact: true }).isVisible()).toBe(false);
    await page.getByRole('switch', { name: 'Gemini CLI' }).click();
    await page.getByText('Show the exact changes').click();
    const previewText = await page.getByRole('dialog').innerText();
    expect(previewText).toContain(`BASE_URL=${service.url}`);
    expect(previewText).not.toContain('hush');
  });
});
