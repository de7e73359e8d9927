import { describe, expect, test } from 'vitest';
import { compressToolResult } from '../../../src/core/pipeline/compress-result.ts';
import { compressAndStoreText } from '../../../src/core/pipeline/compress-text.ts';
import { openSqliteStore } from '../../../src/core/store/sqlite-store.ts';
import { hashText } from '../../../src/core/util/hash.ts';
import { createBashCall } from '../../support/compress.ts';
import { createLogStep, generateServiceLog } from '../../support/conversations.ts';
import { generateList } from '../../support/records.ts';
import { callServiceUrl } from '../../support/service.ts';
import { createUniqueWord } from '../../support/viewer-samples.ts';
import {
  downloadFile,
  findAccessibilityViolations,
  isBrowserMissing,
  navigateTo,
  openDashboard,
  pollPage,
} from './browser.ts';

const createShellStep = (command, result) => ({ name: 'Bash', input: { command }, result });

const parcels = Array.from({ length: 400 }, (_, index) => ({
  id: `parcel-${index}`,
  to: ['Zürich', '東京', 'Łódź'][index % 3],
  status: index === 250 ? 'error' : 'delivered',
  grams: 500 + ((index * 37) % 90),
}));

/** Opens the dashboard, with functions that send a step and show its original. */
async function openViewer(options) {
  const dashboard = await openDashboard(options);
  const { page, service, send } = dashboard;
  async function showOriginal(step) {
    const [sent] = await send([step]);
    await page.goto(`${service.url}/dashboard#/originals/${hashText(step.result)}`);
    await page.getByRole('heading', { level: 1, name: step.input.command }).waitFor();
    return sent;
  }
  const comparison = page.getByRole('region', { name: 'Comparison' });
  const clickButton = (name, scope = page) => scope.getByRole('button', { name }).first().click();
  const findText = (term) => page.getByLabel('Find in this original').fill(term);
  return { ...dashboard, showOriginal, comparison, clickButton, findText };
}

/** Whether the first element of `locator` lies within the visible part of its scrolling pane. */
const isInView = (locator) =>
  locator.first().evaluate((element) => {
    const [box, pane] = [element, element.closest('.scroller')].map((node) => node.getBoundingClientRect());
    return box.top >= pane.top && box.bottom <= pane.bottom && box.left >= pane.left && box.right <= pane.right;
  });

describe.skipIf(isBrowserMissing)('originals', () => {
  test('omitted lines are folded beside their marker, expand in steps, and reasons cover no text', async () => {
    const { page, showOriginal, comparison, clickButton } = await openViewer({ viewport: { width: 900, height: 900 } });
    await showOriginal(createLogStep(1));
    const fold = comparison.locator('.diff-row', { has: page.locator('.diff-fold') }).first();
    const [lineCount] = /\d+/.exec(await fold.innerText());
    expect(await fold.locator('.sent').innerText()).toContain(`«${lineCount} lines not shown`);
    expect(await comparison.locator('.original[data-status=omitted]').count()).toBe(0);

    const errorCell = comparison.locator('.original', { hasText: 'card processor refused' });
    await errorCell.locator('.syntax-deleted').first().waitFor();
    const coveredRectCount = await errorCell.evaluate((cell) => {
      const label = cell.querySelector('.reason').getBoundingClientRect();
      const textRects = [...cell.querySelector('code').getClientRects()];
      // A space at the end of a wrapped line hangs into the margin.
      return textRects.filter(({ top, right }) => top < label.bottom - 2 && right > label.left + 1).length;
    });
    expect(coveredRectCount).toBe(0);
    await page.getByText('What the labels mean').click();
    await page.getByText('Reports a failure.').waitFor();

    await clickButton('Show the last 20 lines');
    await comparison.getByRole('button', { name: `${lineCount - 20} lines omitted` }).waitFor();
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      expect(await findAccessibilityViolations(page)).toEqual([]);
    }
    await clickButton('Expand all');
    await comparison.locator('.diff-fold').first().waitFor({ state: 'detached' });
    await clickButton('Collapse all');
    await comparison
      .getByRole('button', { name: `${lineCount} lines omitted` })
      .first()
      .waitFor();
  });

  test('JSON is formatted, an omitted row is found from the list, and the download is exact', async () => {
    const { page, send, comparison, findText } = await openViewer();
    for (const [command, text] of [
      ['curl -s localhost/crlf', JSON.stringify(parcels, null, 2).replaceAll('\n', '\r\n')],
      ['curl -s localhost/minified', JSON.stringify(parcels)],
    ]) {
      const [sent] = await send([createShellStep(command, text)]);
      expect(sent).not.toContain('parcel-137');
      await navigateTo(page, 'Originals');
      await page.getByLabel('Search originals').fill('parcel-137');
      await page.getByRole('row', { name: command }).locator('.excerpt').waitFor();
      await page.getByRole('link', { name: command }).click();
      const match = comparison.locator('[aria-current=true] .original[data-status=omitted] code');
      expect((await match.textContent()).trimEnd()).toBe('    "id": "parcel-137",');
      await comparison.locator('.syntax-name').first().waitFor();

      await page.getByRole('radio', { name: 'Table' }).check();
      const findRow = (id) => page.getByRole('row').filter({ has: page.getByText(id, { exact: true }) });
      expect(await findRow('parcel-137').getAttribute('data-status')).toBe('omitted');
      await findText('parcel-250');
      expect(await findRow('parcel-250').locator('.reason').innerText()).toContain('error');
      expect(await findAccessibilityViolations(page)).toEqual([]);
      await page.getByRole('switch', { name: 'Omitted only' }).click();
      await page.getByText('No matches').waitFor();
      const absent = parcels.filter(({ id }) => !new RegExp(`${id}\\b`).test(sent));
      expect(await page.getByRole('table').getAttribute('aria-rowcount')).toBe(String(absent.length + 1));
      expect(await downloadFile(page, 'Download')).toEqual(Buffer.from(text));

      await page.getByRole('heading', { level: 1 }).getByRole('link').click();
      expect(await page.getByLabel('Search originals').inputValue()).toBe('parcel-137');
    }
  });

  test('Find shows a value far to the right on both sides, and in a wide table', async () => {
    const { page, showOriginal, comparison, findText } = await openViewer({ viewport: { width: 900, height: 700 } });
    const longLine = `ERROR import failed: ${generateList(45, createUniqueWord).join(' ')} needle`;
    const errorLines = generateList(60, (index) => `ERROR ${createUniqueWord(100 + index)} is not reachable`);
    await showOriginal(
      createShellStep('kubectl logs web', [generateServiceLog(1), ...errorLines, longLine].join('\n')),
    );
    await comparison.press('Control+f');
    await page.keyboard.type('needle');
    for (const side of ['.original', '.sent'])
      await pollPage(() => isInView(comparison.locator(`${side} mark`, { hasText: 'needle' }))).toBe(true);

    const createRecord = (row) =>
      Object.fromEntries(generateList(20, (field) => [`field${field}`, createUniqueWord(20 * row + field)]));
    await showOriginal(createShellStep('curl -s localhost/wide', JSON.stringify(generateList(100, createRecord))));
    await page.getByRole('radio', { name: 'Table' }).check();
    await findText(createUniqueWord(20 * 80 + 19));
    await pollPage(() => isInView(page.locator('.records mark'))).toBe(true);
  });

  test('a 20 MB original keeps only the rows in view in the page, down to the last', async () => {
    const { page, paths, service, comparison, clickButton, findText } = await openViewer();
    const log = generateServiceLog(1, 340_000);
    expect(log.length).toBeGreaterThan(20e6);
    // Compressed here, because the service gives up after a timeout, which a busy machine can exceed.
    const store = await openSqliteStore(paths.store);
    const call = createBashCall('kubectl logs long');
    const { hash } = await compressAndStoreText(log, { call }, store, compressToolResult);
    await store.close();
    await page.goto(`${service.url}/dashboard#/originals/${hash}`);
    await findText('/orders/333333 ');
    await pollPage(() => isInView(comparison.locator('.original mark'))).toBe(true);
    await findText('');
    await clickButton('Expand all');
    await comparison.press('End');
    await comparison.locator('.original', { hasText: '/orders/349999 ' }).waitFor();
    expect(await comparison.locator('.diff-row').count()).toBeLessThan(100);
    await findText('CARD processor');
    await page.getByText('1 matching · 340,000 lines').waitFor();
    expect(await comparison.locator('[aria-current=true] .diff-number').first().innerText()).toBe('170001');
  });

  test('markup stays text, also through the syntax highlighter', async () => {
    const { page, showOriginal, comparison } = await openViewer();
    const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
    await showOriginal(createShellStep('kubectl logs <b>web</b>', `${generateServiceLog(1)}\nERROR ${markup}`));
    for (const side of ['.original', '.sent'])
      await comparison.locator(side, { hasText: markup }).locator('[class^=syntax]').first().waitFor();
    expect(await page.locator('main :is(img, script, b)').count()).toBe(0);

    const paragraphs = generateList(
      80,
      (index) => `<p class="note wide">The ${createUniqueWord(index)} quay is closed.</p>`,
    );
    const html = ['<!doctype html><html><body>', markup, ...paragraphs, '</body></html>'].join('\n');
    await showOriginal(createShellStep('curl -s localhost/page', html));
    await comparison.locator('.original', { hasText: markup }).waitFor();
    await comparison.locator('[class^=syntax]').first().waitFor();
    expect(await page.locator('main :is(img, script, p.note)').count()).toBe(0);
  });

  test('each compression of one original opens with its own sent text', async () => {
    const { page, paths, service, send, comparison } = await openViewer();
    const step = createLogStep(1);
    await send([{ ...step, id: 'toolu_1' }]);
    await send([{ ...step, id: 'toolu_2' }], { retrieve: false, question: 'Is it up?' });
    for (const [requestId, hasOmissions] of [
      [1, true],
      [2, false],
    ]) {
      const readRequest = () => callServiceUrl(paths, `${service.url}/control/requests/${requestId}`);
      await pollPage(readRequest).toBeDefined();
      const [{ hash, compression }] = (await readRequest()).results;
      await page.goto(`${service.url}/dashboard#/originals/${hash}/${compression}`);
      await pollPage(async () => /omitted/.test(await page.getByRole('list', { name: 'Legend' }).innerText())).toBe(
        hasOmissions,
      );
      expect((await comparison.innerText()).includes('not shown')).toBe(hasOmissions);
    }
  });

  test('Retrieve has every argument of the tool, and keeps its input across views', async () => {
    const { page, service, showOriginal, clickButton } = await openViewer();
    const formatRow = (index) =>
      `${new Date(Date.UTC(2014, 0, 1 + index)).toISOString().slice(0, 10)},${index % 4 ? 'rain' : 'sun'},${index % 31}`;
    await showOriginal(
      createShellStep('python weather.py', ['date,sky,wind', ...generateList(1000, formatRow)].join('\n')),
    );
    await page.getByRole('radio', { name: 'Retrieve' }).check();
    const { parameters } = await (await fetch(`${service.url}/v1/retrieve/tool`)).json();
    const fieldNames = await page
      .locator('.retrieve-fields input')
      .evaluateAll((inputs) => inputs.map(({ name }) => name));
    expect(['hash', ...fieldNames].sort()).toEqual(Object.keys(parameters.properties).sort());

    const response = page.getByRole('region', { name: 'Response' });
    await page.locator('[name=count_by]').fill('sky');
    await clickButton('Retrieve');
    await response.getByText(/750\train/).waitFor();
    for (const name of ['Side by side', 'Retrieve']) await page.getByRole('radio', { name }).check();
    expect(await page.locator('[name=count_by]').inputValue()).toBe('sky');
    expect(await response.innerText()).toContain('250\tsun');
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await clickButton('Clear');
    await page.locator('[name=query]').fill('2015-03');
    await clickButton('Retrieve');
    await response.getByText(/^31 matches/).waitFor();
  });

  test('excludes a command, copies, deletes one original and then the rest', async () => {
    const { page, send, showOriginal, clickButton } = await openViewer({
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const dialog = page.getByRole('dialog');
    const step = createLogStep(1);
    await send([createLogStep(9)]);
    await showOriginal(step);
    await clickButton('Never compress this command');
    expect(await dialog.getByLabel('Pattern').inputValue()).toBe('command:kubectl logs shop-1');
    await clickButton('Exclude', dialog);
    await page.getByText('Excluded from now on').waitFor();
    const laterStep = { ...step, result: generateServiceLog(2) };
    expect(await send([laterStep])).toEqual([laterStep.result]);

    await clickButton('Copy');
    await pollPage(() => page.evaluate('navigator.clipboard.readText()')).toBe(step.result);
    await clickButton('Delete');
    await clickButton('Delete', dialog);
    await pollPage(() => page.getByRole('main').getByRole('link').allInnerTexts()).toEqual(['kubectl logs shop-9']);
    await clickButton('Delete all');
    await clickButton('Delete all', dialog);
    await page.getByText('No originals stored').waitFor();
  });
});
