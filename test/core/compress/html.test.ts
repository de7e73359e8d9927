import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { queryOriginal } from '../../../src/core/retrieve/index.ts';
import { generateParagraphs } from '../../support/articles.ts';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { generateList } from '../../support/records.ts';

const fact = 'The lighthouse was designed by Ida Brandt.';
const query = 'Who designed the lighthouse?';
const curlCall = createBashCall('curl -s https://example.org/town');
const menu = generateList(40, (n) => `<li><a class="menu-link" href="/topic/${n}">Topic ${n}</a></li>`).join('\n');
const generateBody = (count) =>
  generateParagraphs(count, fact)
    .map((text) => `<p>${text}</p>`)
    .join('\n');
const generatePage = (content, count = 6) => `<!DOCTYPE html>
<html><head><title>Town</title><style>p { color: teal }</style><script>track("<p>visit</p>")</script></head>
<body class="has-sidebar"><nav><ul>${menu}</ul></nav>
<main>${content}${generateBody(count)}</main>
<footer>All rights reserved by the society for the history of the town</footer></body></html>`;
const compressPage = (text, job = {}) => compressSample(text, { call: curlCall, query, ...job });

defineCompressorContractTests(
  'html',
  fc
    .tuple(
      fc.array(
        fc.constantFrom('<p>', '</div>', '<table><tr><td>', '<pre>', '<li>', '<a href=x>', '😀 text', '&amp;', '<!--'),
      ),
      fc.nat(60),
    )
    .map(([fragments, count]) => ({ text: generatePage(fragments.join(''), count), call: curlCall, query })),
);

defineInsertionPropertyTest(
  'html',
  fc.constantFrom('Error: the tide gauge is offline.', 'Moorings cost 9000 crowns.').map((insertion) => ({
    lines: generateParagraphs(20, fact),
    insertion,
    format: (paragraphs) => generatePage(paragraphs.map((text) => `<p class="text">${text}</p>`).join(''), 1),
    call: curlCall,
    query,
  })),
  10,
);

describe('a page', () => {
  it('that is small loses only its markup', async () => {
    const { text } = await compressPage(generatePage(''));
    expect(text).toContain('Topic 7');
    expect(text).toMatch(/«\d+ characters not shown, HTML tags [^»]*addresses\. headroom_retrieve/);
  });

  it('keeps its main content and counts the omitted boilerplate', async () => {
    const { text } = await compressPage(generatePage('', 30));
    for (const paragraph of generateParagraphs(30, fact)) expect(text).toContain(paragraph);
    expect(text).toMatch(/^# Town\n«40 site navigation items not shown»/);
    expect(text).not.toMatch(/teal|visit<|Topic 7|rights reserved/);
  });

  it.each([
    ['<h2>Tides <a href="#tides">¶</a></h2>', '\n## Tides\n'],
    ['<p>Call <code>tide_at[0]</code> &amp; <b>wait</b>\n  a_bit</p>', 'Call `tide_at[0]` & wait a_bit'],
    ['<pre><span>if</span> a &lt; b:\n    go()</pre>', '```\nif a < b:\n    go()\n```'],
    ['<ol start=3><li>one<li><p>two</ol><ul><li>three</ul>', '3. one\n4. two\n- three'],
    ['<table><tr><th>Port<th>Depth<tr><td>a|b<td>1.10</table>', '| Port | Depth |\n|-|-|\n| a\\|b | 1.10 |'],
    ['<p><b>H</b>ôtel caf&eacute; x<i>y</i>z</p>', 'Hôtel café xyz'],
    ['<p title="a > b">Ebb</p></span><!-- <p>old</p> --><p>&nbsp;</p><svg/><p>Flood</p>', 'Ebb\nFlood'],
    ['<p>Now <del>$40</del> $30 per m<sup>2</sup></p>', 'Now ~~$40~~ $30 per m^2'],
    [
      '<p>See the <a href="/l">lighthouse</a> or the <a href="/q">quay</a> first.</p>',
      'the [lighthouse](/l) or the quay',
    ],
    ['<ul><li><a href="/v2.zip">Download</a></ul>', '- [Download](/v2.zip)'],
    ['<p>A <constructor>tag</constructor> of any name</p>', 'A tag of any name'],
    ['<x-card><p>first</p><p>second</p></x-card>', 'first\nsecond'],
    [`<div id="cookies"><p>${'A cookie lasts a day. '.repeat(12)}</p></div>`, 'A cookie lasts a day.'],
  ])('converts %s to Markdown', async (html, markdown) => {
    expect((await compressPage(generatePage(html))).text).toContain(markdown);
  });

  it('that is long keeps the sentences relevant to the query, or all sentences if the query is empty', async () => {
    const { text } = await compressPage(generatePage('', 100));
    expect(text).toContain(fact);
    expect(text).toContain('sentences not shown');
    expect((await compressPage(generatePage('', 100), { query: '' })).text).not.toContain('sentences not shown');
  });

  it('that is only an index keeps its links', async () => {
    const { text } = await compressPage(`<html><body><ul class="menu">${menu.repeat(3)}</ul>`);
    expect(text).toContain('- [Topic 39](/topic/39)');
  });

  it('keeps the response headers before it and the status after it', async () => {
    const { text } = await compressPage(`HTTP/2 404\r\nserver: mill\r\n\r\n${generatePage('')}\ncode=404`);
    expect(text).toMatch(/^HTTP\/2 404\r\nserver: mill\n# Town.*\ncode=404$/s);
  });

  it('produces the same output with a BOM, CRLF and uppercase tags', async () => {
    const variant = `\uFEFF${generatePage('')
      .replaceAll('\n', '\r\n')
      .replace(/<\/?\w+/g, (tag) => tag.toUpperCase())}`;
    const compressWithoutHash = async (html) => (await compressPage(html)).text.replace(/hash=\w+/, '');
    expect(await compressWithoutHash(variant)).toBe(await compressWithoutHash(generatePage('')));
  });

  it('is searched by its visible text, or by its markup if only the markup matches', async () => {
    const html = generatePage('<p>The <b>spring</b> <i>tide</i> floods the quay.</p>');
    expect((await queryOriginal(html, { query: 'spring tide' })).content).toContain(
      '43: The spring tide floods the quay.',
    );
    expect((await queryOriginal(html, { query: 'color: teal' })).content).toContain('<style>p { color: teal }');
  });
});

it.each([
  ['read from disk', generatePage(''), { call: createReadCall('index.html') }],
  [
    'that a tool took from a local path',
    generatePage(''),
    { call: { name: 'render', input: { source: './site/index' } } },
  ],
  ['printed by a script', generatePage(''), { call: createBashCall('./render index') }],
  ['fetched for its markup', generatePage(''), { query: 'Which selector finds the menu?' }],
  ['that cannot be retrieved', generatePage(''), { retrievable: false }],
  ['quoted in a document', `Save this:\n\`\`\`html\n${generatePage('')}\n\`\`\``, {}],
  [
    'that is a single-page app shell',
    `<html><head>${'<link rel="preload" href="/a.js">\n'.repeat(90)}</head><div id="app"></div>`,
    {},
  ],
  ['of unclosed tags', `<html>${'<div>text\n'.repeat(20_000)}`, {}],
])('does not convert a page %s', async (_, text, job) => {
  expect((await compressPage(text, job)).kind).not.toBe('html');
});
