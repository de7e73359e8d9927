import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { runHeadroom } from '../../support/cli.ts';
import { generateList } from '../../support/records.ts';
import { createTempDirectory } from '../../support/service.ts';
import { findAccessibilityViolations, isBrowserMissing, navigateTo, openDashboard, pollPage } from './browser.ts';

describe.skipIf(isBrowserMissing)('the memory page', () => {
  it('switches the tools on, and adds, finds, edits and deletes facts, which stay text', async () => {
    const { page, paths } = await openDashboard();
    const clickButton = (name) => page.getByRole('button', { name, exact: true }).click();
    runHeadroom(paths, ['memory', 'add', 'Never write <b>bold</b> titles', '--project', createTempDirectory()]);
    await page.getByRole('link', { name: 'Memory' }).click();
    await page.getByText('Never write <b>bold</b> titles').waitFor();
    await page.getByRole('switch', { name: 'memory tools' }).click();
    await page.getByRole('switch', { name: 'memory tools', checked: true }).waitFor();
    expect(JSON.parse(readFileSync(paths.settings, 'utf8')).memory).toBe(true);

    await clickButton('Add a fact');
    await page.getByLabel('Fact', { exact: true }).fill('We deploy on Fridays');
    await clickButton('Save');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await page.getByLabel('Search memories').fill('deploying');
    await page.getByText('bold').waitFor({ state: 'detached' });
    await clickButton('Edit #2');
    await page.getByLabel('Fact', { exact: true }).fill('We deploy on Mondays');
    await clickButton('Save');
    await page.getByText('1 earlier version').waitFor();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await clickButton('Delete #2');
    await clickButton('Delete');
    await page.getByText('Nothing matches').waitFor();
  });

  it('adds the first fact, names what a save replaces, and finds every match', async () => {
    const { page, paths } = await openDashboard({ expectedErrors: /status of 400/ });
    const project = createTempDirectory();
    const dialog = page.getByRole('dialog');
    const clickButton = (name) => page.getByRole('button', { name, exact: true }).click();
    const readFacts = () => page.locator('.item:has([aria-label^=Edit]) .fact').allInnerTexts();
    async function addFact(content, topic = '') {
      await clickButton('Add a fact');
      await page.keyboard.type(content);
      await dialog.getByLabel('Topic').fill(topic);
      await dialog.getByLabel('Project directory').fill(project);
      await clickButton('Save');
      await dialog.waitFor({ state: 'detached' });
    }
    await navigateTo(page, 'Memory');
    await page.getByText('No memories yet').waitFor();
    await clickButton('Add a fact');
    await page.keyboard.type('The API is public');
    await dialog.getByLabel('Project directory').fill('shop');
    await clickButton('Save');
    await dialog.getByText('"shop" is not the full path of an existing directory').waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await clickButton('Cancel');

    await addFact('The API listens on port 8080');
    await addFact('The API listens on port 8443');
    await page.getByText('#1 is similar, and was kept').waitFor();
    await pollPage(readFacts).toEqual(['The API listens on port 8443', 'The API listens on port 8080']);

    await addFact('We use yarn', 'packages');
    await addFact('We use pnpm', 'packages');
    expect(await page.getByRole('region', { name: 'Saved as #3' }).innerText()).toMatch(
      /It replaced this fact.*We use yarn/s,
    );
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await clickButton('Keep both');
    await pollPage(readFacts).toEqual(expect.arrayContaining(['We use yarn', 'We use pnpm']));

    await clickButton('Edit #1');
    await dialog.getByLabel('Topic').fill('packages');
    await clickButton('Save');
    await dialog.getByText('Memory #3 already has the topic "packages"').waitFor();
    await clickButton('Cancel');

    const lines = generateList(70, (index) => JSON.stringify({ content: `Authentication rule ${index} is enforced` }));
    runHeadroom(paths, ['memory', 'import', '-', '--project', project], { input: lines.join('\n') });
    await page.getByLabel('Search memories').fill('auth');
    await page.getByText('70 matches').waitFor();
    await clickButton('Show more');
    await pollPage(async () => new Set(await readFacts()).size).toBe(70);
  });
});
