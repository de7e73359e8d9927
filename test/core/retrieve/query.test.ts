import * as fc from 'fast-check';
import { getEncoding } from 'js-tiktoken';
import { describe, expect, it } from 'vitest';
import { queryOriginal } from '../../../src/core/retrieve/index.ts';
import { generateList } from '../../support/records.ts';

const log = generateList(3000, (n) => `worker ${n % 7} finished job-${n} in ${n * 3}ms`).join('\n');
const orders = generateList(400, (n) => ({ id: `ord-${n}`, buyer: { name: `buyer${n}x` }, total: n * 11 }));
const searchText = async (text, query, options = {}) => (await queryOriginal(text, { query, ...options })).content;

describe('pages', () => {
  it('stay under 20 KB, are well-formed and concatenate to the original', async () => {
    const fragment = fc.constantFrom('word ', '\n', '\r\n', '漢字', '😀', '\uFEFF');
    const texts = fc.array(fc.tuple(fragment, fc.nat(9000)), { maxLength: 8 });
    const property = fc.asyncProperty(texts, async (runs) => {
      const text = runs.map(([unit, count]) => unit.repeat(count)).join('');
      const { pages } = await queryOriginal(text, {});
      const allPages = await Promise.all(generateList(pages, (index) => queryOriginal(text, { page: index + 1 })));
      expect(allPages.map(({ content }) => content).join('')).toBe(text);
      for (const { content, footer, page } of allPages) {
        expect(Buffer.byteLength(content + footer)).toBeLessThan(20_000);
        expect(content.isWellFormed()).toBe(true);
        expect(footer?.includes(`page=${page + 1}`) ?? false).toBe(page < pages);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('end at a line break', async () => {
    expect((await queryOriginal(log, {})).content).toMatch(/ms\n$/);
  });
});

describe('a line range', () => {
  it.each([
    ['2-3', 'b\nc'],
    ['2', 'b'],
    ['3-', 'c\nd'],
    ['3-99', 'c\nd'],
  ])('%s returns those lines exactly', async (lines, content) => {
    expect(await queryOriginal('a\nb\nc\nd\n', { lines })).toEqual({ content, page: 1, pages: 1 });
  });

  it('narrows a search', async () => {
    expect(await searchText(log, 'job-5', { lines: '100-200' })).not.toContain('job-5 ');
  });
});

describe('a query', () => {
  it('returns the matching line with its number and context', async () => {
    const content = await searchText(log, 'job-1234');
    expect(content).toContain('1235: worker 2 finished job-1234 in 3702ms');
    expect(content).toContain('job-1235');
  });

  it.each([
    ['pretty-printed', JSON.stringify({ orders }, null, 2)],
    ['on one line', JSON.stringify({ orders })],
    ['one per line', orders.map((order) => JSON.stringify(order)).join('\r\n')],
    ['truncated', JSON.stringify({ orders }).slice(0, -500)],
    ['after a BOM', `\uFEFF${JSON.stringify(orders, null, 2)}`],
  ])('returns the complete record from JSON %s', async (_, text) => {
    const content = await searchText(text, 'buyer217x');
    expect(content.replaceAll(' ', '')).toContain(JSON.stringify(orders[217]));
    expect(content).not.toContain('ord-218');
  });

  it('finds words in a script without spaces', async () => {
    const text = [...generateList(500, (n) => `第${n}条记录一切正常`), '数据库连接超时，正在重试'].join('\n');
    expect(await searchText(text, '为什么连接超时')).toContain('501: 数据库连接超时');
  });

  it('reports 0 matches when nothing matches', async () => {
    expect(await searchText(log, 'zeppelin')).toMatch(/^0 matches/);
  });

  it.each([
    ['a log', log],
    ['one huge line', log.replaceAll('\n', ' ')],
    [
      'base64',
      generateList(900, (n) => `worker ${Buffer.from(`${Math.sin(n)}`.repeat(3), 'utf16le').toString('base64')}`).join(
        '\n',
      ),
    ],
    ['deep nesting', `${'['.repeat(10_000)}"worker"${']'.repeat(10_000)}`],
  ])('is answered within 2,000 tokens from %s', async (_, text) => {
    const content = await searchText(text, 'worker');
    expect(content).toContain('worker');
    expect(o200k.encode(content).length).toBeLessThanOrEqual(2000);
  });
});

const o200k = getEncoding('o200k_base');

it.each([
  [{ lines: 'top' }, 'lines="40-80"'],
  [{ lines: '9-2' }, 'lines="40-80"'],
  [{ lines: '0-2' }, 'lines="40-80"'],
  [{ lines: '7-9' }, 'lines="1-2"'],
  [{ page: 2 }, 'page=1'],
  [{ page: 0.5 }, 'page=1'],
])('rejects %o with an example', async (retrieval, example) => {
  await expect(queryOriginal('a\nb', retrieval)).rejects.toThrow(example);
});
