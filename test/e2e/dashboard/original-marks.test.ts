import { expect, test } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { callServiceUrl } from '../../support/service.ts';
import { VIEWER_QUESTION, VIEWER_SAMPLES } from '../../support/viewer-samples.ts';
import { isBrowserMissing, openDashboard } from './browser.ts';

/** Long enough not to occur by chance in a row number or a count. */
const WORD = /\p{L}{6,}|\d{6,}/gu;

/** Runs in the page. Scrolls through the comparison, and returns the text of each row with its marks. */
async function readRenderedRows(scroller) {
  const rows = [];
  for (let isAtEnd = false; !isAtEnd;) {
    const elements = [...scroller.querySelectorAll('.diff-row')];
    for (const row of elements) {
      const [original, sent] = ['.original', '.sent'].map((side) => row.querySelector(side));
      const status = original?.dataset.status;
      rows[row.dataset.index] = {
        status,
        parts: [...(original?.querySelectorAll('code > *') ?? [])].map((part) => ({
          text: part.textContent,
          status: /(\w+)-text/.exec(part.className)?.[1] ?? status,
        })),
        originalBreak: original?.querySelector('.diff-number').textContent ? '\n' : '',
        sent: sent
          ? (sent.querySelector('.diff-number').textContent && '\n') + sent.querySelector('code').textContent
          : '',
      };
    }
    const last = elements.at(-1);
    isAtEnd = last.parentElement.style.paddingBottom === '0px';
    last.scrollIntoView();
    while (!isAtEnd && [...scroller.querySelectorAll('.diff-row')].at(-1) === last)
      await new Promise(requestAnimationFrame);
  }
  return rows;
}

/** Returns each word that occurs once in the rendered original, with the status that the page gives its last letter. */
function listUniqueWords(rows) {
  const parts = rows.flatMap(({ originalBreak, parts }) => [{ text: originalBreak }, ...parts]);
  const text = parts.map((part) => part.text).join('');
  const statuses = parts.flatMap((part) => Array(part.text.length).fill(part.status));
  const words = [...text.matchAll(WORD)]
    .filter(({ 0: word }) => text.indexOf(word) === text.lastIndexOf(word))
    .map(({ 0: word, index }) => ({ word, status: statuses[index + word.length - 1] }));
  return { text, words };
}

test.skipIf(isBrowserMissing)('the marks of every kind agree with the bytes that the provider received', async () => {
  const { page, paths, service, send } = await openDashboard({ viewport: { width: 1400, height: 6000 } });
  const callControl = (path, ...rest) => callServiceUrl(paths, `${service.url}/control${path}`, ...rest);
  for (const { name, kind, level = 'balanced', isLossless = false, steps } of VIEWER_SAMPLES) {
    await callControl('/settings', 'PATCH', { key: 'level', value: level });
    const history = steps.map((step, index) => ({ ...step, id: `toolu_${hashText(name + index)}` }));
    let received;
    for (let count = 1; count <= history.length; count++)
      received = (await send(history.slice(0, count), { question: VIEWER_QUESTION })).at(-1);
    const { result } = steps.at(-1);
    expect.soft(received, name).not.toBe(result);
    if (received === result) continue;
    expect.soft((await callControl(`/originals/${hashText(result)}`)).kind, name).toBe(kind);

    await page.goto(`${service.url}/dashboard#/originals/${hashText(result)}`);
    await page.getByText(`and the model received ${received.length.toLocaleString('en-US')}.`).waitFor();
    for (const button of await page.getByRole('button', { name: 'Expand all' }).all()) await button.click();
    await page.locator('.diff-row .original').first().waitFor();
    const rows = await page.getByRole('region', { name: 'Comparison' }).evaluate(readRenderedRows);

    const { text, words } = listUniqueWords(rows);
    expect.soft(rows.map(({ sent }) => sent).join(''), name).toBe(`\n${received.replace(/\n$/, '')}`);
    expect.soft(text.replace(/\s/g, ''), name).toBe(result.replace(/\s/g, ''));
    // A marker may quote omitted values.
    const textOutsideMarkers = received.replace(/«[^»\n]*»/g, ' ');
    const isMisreported = ({ word, status }) =>
      status === 'omitted' || status === 'replaced' ? textOutsideMarkers.includes(word) : !received.includes(word);
    expect.soft(words.filter(isMisreported).slice(0, 5), name).toEqual([]);
    expect.soft(words.length, name).toBeGreaterThan(20);
    expect
      .soft(
        words.some(({ status }) => status === 'omitted'),
        name,
      )
      .toBe(!isLossless);

    const unchangedLines = rows
      .filter(({ status }) => status === 'unchanged')
      .map(({ parts }) => parts.map((part) => part.text).join(''));
    expect
      .soft(
        unchangedLines.filter((line) => !received.includes(line)),
        name,
      )
      .toEqual([]);
    const omittedLineCount = rows.filter(({ status }) => status === 'omitted').length;
    const legend = await page.getByRole('list', { name: 'Legend' }).innerText();
    expect.soft(Number(/([\d,]+)\s+omitted/.exec(legend)?.[1].replaceAll(',', '') ?? 0), name).toBe(omittedLineCount);
  }
});
