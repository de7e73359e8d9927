import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isExcludedCall } from '../../src/core/tool-call/exclusions.ts';
import { classifyToolCall } from '../../src/core/tool-call/index.ts';
import { formatCallLabel } from '../../src/core/tool-call/label.ts';
import { compareTexts } from '../../src/renderer/pages/originals/diff/comparison.ts';
import { computeSyntaxClasses } from '../../src/renderer/pages/originals/diff/grammars.ts';
import { formatJsonLines } from '../../src/renderer/pages/originals/diff/json-format.ts';
import { findComparisonMatches, listVisibleRows } from '../../src/renderer/pages/originals/diff/visible-rows.ts';
import { suggestExclusion } from '../../src/renderer/pages/originals/exclusion.ts';
import { createFindPattern } from '../../src/renderer/pages/originals/text/find.ts';
import { compressSample, createBashCall, createReadCall } from '../support/compress.ts';
import { generateServiceLog } from '../support/conversations.ts';
import { generateList } from '../support/records.ts';
import { createUniqueWord } from '../support/viewer-samples.ts';

const SEEDED = { seed: 19, numRuns: 200 };

const getLineText = ({ text, lines }, index) => text.slice(lines[index].start, lines[index].end);

async function compareLog() {
  const text = generateServiceLog(1);
  const { text: sent, marks } = await compressSample(text, { call: createBashCall('kubectl logs shop') });
  return compareTexts({ text, marks }, sent, true);
}

describe('alignment', () => {
  it('puts each omitted run beside the marker that counts it, and each kept line beside its copy', async () => {
    const { rows, original, sent } = await compareLog();
    const originalRows = rows.filter(({ from, to }) => to > from);
    expect(originalRows.length).toBeGreaterThan(4);
    for (const { from, to, sentIndex } of originalRows) {
      const isOmitted = original.lines[from].status === 'omitted';
      expect(getLineText(sent, sentIndex)).toContain(isOmitted ? `«${to - from} line` : getLineText(original, from));
    }
  });

  it('puts each record of formatted JSON beside its table row', async () => {
    const records = generateList(200, (index) => ({ id: createUniqueWord(index), state: 'open', grams: index % 9 }));
    const text = JSON.stringify(records);
    const output = await compressSample(text, { call: createBashCall('curl -s localhost'), retrievable: false });
    const { rows, original, sent } = compareTexts(formatJsonLines(text, output.marks), output.text, true);
    const idRows = rows.filter(({ from, to }) => to > from && getLineText(original, from).includes('"id"'));
    expect(idRows.map(({ sentIndex }) => getLineText(sent, sentIndex))).toEqual(
      records.map(({ id }) => expect.stringContaining(id)),
    );
  });

  it('shows every line of both sides once and in order, whatever is expanded', () => {
    const line = fc.constantFrom('', 'a b', 'b', '}', '«3 lines not shown»', '«note»', 'é😀,'.repeat(200));
    const text = fc.array(line, { maxLength: 30 }).map((lines) => lines.join('\n'));
    const ranges = (max) => fc.array(fc.tuple(fc.nat(max), fc.nat(max)).map((pair) => pair.sort((a, b) => a - b)));
    const property = fc.property(text, text, ranges(3000), ranges(40), (original, sent, omitted, expanded) => {
      const marks = omitted.map((span) => ({ span, dropped: true }));
      const comparison = compareTexts({ text: original, marks }, sent, true);
      const rows = listVisibleRows(comparison, expanded);
      expect(rows.flatMap(({ from, to }) => generateList(to - from, (step) => from + step))).toEqual([
        ...comparison.original.lines.keys(),
      ]);
      expect(rows.flatMap(({ sentIndex }) => sentIndex ?? [])).toEqual([...comparison.sent.lines.keys()]);
      const segments = comparison.original.lines.map((_, index) => getLineText(comparison.original, index));
      expect(segments.join('')).toBe(original.replaceAll('\n', ''));
      expect(segments.every((segment) => segment.isWellFormed())).toBe(true);
    });
    fc.assert(property, SEEDED);
  });

  it('does not call a changed line sent if the original has no marks', () => {
    const { original } = compareTexts({ text: 'kept\nother', marks: [] }, 'kept', false);
    expect(original.lines.map(({ status }) => status)).toEqual(['unchanged', 'unknown']);
  });
});

describe('JSON formatting', () => {
  it('keeps the value, and moves each mark with its text', () => {
    const property = fc.property(fc.array(fc.jsonValue(), { minLength: 1 }), (values) => {
      const text = JSON.stringify({ values, last: 'marked' });
      const span = [text.length - 9, text.length - 1];
      const formatted = formatJsonLines(text, [{ span, dropped: true }]);
      expect(JSON.parse(formatted.text)).toEqual(JSON.parse(text));
      expect(formatted.text.slice(...formatted.marks[0].span)).toBe('"marked"');
    });
    fc.assert(property, SEEDED);
  });

  it('keeps the digits of a large number, and the line numbers of the original', () => {
    const { original } = compareTexts(formatJsonLines('{"id":12345678901234567890}\n{"at": [1,2]}', []), '', true);
    expect(original.text).toBe('{\n  "id": 12345678901234567890\n}\n{\n  "at": [1,2]\n}');
    expect(original.lines.map(({ number }) => number ?? 0)).toEqual([1, 0, 0, 2, 0, 0]);
  });

  it('grows linearly with deep nesting', () => {
    expect(formatJsonLines('['.repeat(20_000), []).text.length).toBeLessThan(50 * 20_000);
  });

  it('does not hide a match of the compact text', () => {
    expect(formatJsonLines('[{"id":7,"to":"x"}]', []).text).toMatch(createFindPattern('{"id":7,"TO":"x"}'));
  });
});

it('counts a match on both sides of a row once, and finds one in a fold', async () => {
  const comparison = await compareLog();
  const findRows = (term) => findComparisonMatches(comparison, createFindPattern(term)).rows;
  expect(findRows('card processor')).toEqual([{ lineIndex: 200, sentIndex: expect.any(Number) }]);
  expect(findRows('/orders/10077 ')).toEqual([{ lineIndex: 77 }]);
});

it('colors by file extension, and leaves an unknown language plain', () => {
  expect(computeSyntaxClasses('fn a', 'rs').slice(0, 3)).toEqual(['syntax-keyword', 'syntax-keyword', '']);
  for (const language of ['', 'txt', 'extend', 'constructor'])
    expect(computeSyntaxClasses('fn', language)).toEqual(['', '']);
});

it.each([
  [createBashCall('cd web && npm test -- --grep "a, b"'), createBashCall('npm run lint')],
  [createBashCall('PGPASSWORD=hunter2 psql -c "select 1"'), createBashCall('psql -l')],
  [createBashCall(`kubectl logs ${'shop-'.repeat(40)}`), createBashCall('kubectl logs web')],
  [createReadCall('/home/ana/shop/src/cart/total.ts'), createReadCall('/home/ana/shop/src/cart/tax.ts')],
  [{ name: 'mcp__web__fetch', input: {} }, createBashCall('ls')],
])('the exclusion suggested for %j covers that call only', (call, otherCall) => {
  const { entry } = suggestExclusion(formatCallLabel(classifyToolCall(call)));
  expect([isExcludedCall(call, [entry]), isExcludedCall(otherCall, [entry])]).toEqual([true, false]);
});
