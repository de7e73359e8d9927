import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { splitSentences } from '../../../src/core/compress/prose/units.ts';
import { createFillerSentence, generateParagraphs } from '../../support/articles.ts';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { generateList } from '../../support/records.ts';

const fact = 'The lighthouse was designed by Dr. Ida M. Brandt.';
const query = 'Who designed the lighthouse?';
const article = generateParagraphs(60, fact).join('\n\n');
const fetchCall = { name: 'mcp__web__fetch', input: { url: 'https://example.org/town' } };
const compressArticle = (text, job = {}) => compressSample(text, { call: fetchCall, query, ...job });

defineCompressorContractTests(
  'prose',
  fc
    .tuple(fc.integer({ min: 1, max: 80 }), fc.constantFrom('\n', '\n\n', '\r\n\r\n'), fc.string({ unit: 'grapheme' }))
    .map(([count, separator, noise]) => ({
      text: generateParagraphs(count, fact + noise).join(separator),
      call: fetchCall,
      query,
    })),
);

defineInsertionPropertyTest(
  'prose',
  fc.constantFrom(fact, 'Error: chunk 7 could not be loaded.').map((insertion) => ({
    lines: generateParagraphs(60, 'Nobody knows who designed the old lighthouse.'),
    insertion,
    format: (paragraphs) => paragraphs.join('\n\n'),
    call: fetchCall,
    query,
  })),
  10,
);

describe('a long article', () => {
  it('states that it is a selection', async () => {
    expect((await compressArticle(article)).text).toMatch(/is a selection\. For the rest: headroom_retrieve hash=\w+»/);
  });

  it('keeps complete sentences in order, and counts the omitted ones', async () => {
    const { text } = await compressArticle(article);
    const shownSentences = text.match(/[^.«»\n]+ in the year \d+\./g).map((sentence) => sentence.trim());
    const omittedCount = [...text.matchAll(/«(\d+) sentences? not shown/g)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    );
    expect(text).toContain(fact);
    expect(generateList(300, createFillerSentence).filter((sentence) => shownSentences.includes(sentence))).toEqual(
      shownSentences,
    );
    expect(shownSentences.length + 1 + omittedCount).toBe(300);
    expect(text.length).toBeLessThan(article.length / 2);
  });

  it.each([
    ['Chinese', (n) => `港口委员会在第${n}年修缮了北边的码头和盐仓。`, '', '灯塔是由林婉如设计的。', '谁设计了灯塔？'],
    [
      'Russian',
      (n) => `Совет гавани чинил северный причал в ${n} году.`,
      ' ',
      'Башню маяка спроектировала Ида Брандт.',
      'Кто спроектировал маяк?',
    ],
    [
      'German',
      (n) => `Der Rat ließ im Jahr ${1200 + n} den Kai ausbessern.`,
      ' ',
      'Den Hafenleuchtturm entwarf Ida Brandt.',
      'Wer entwarf den Leuchtturm?',
    ],
    [
      'Hindi',
      (n) => `समिति ने वर्ष ${n} में उत्तरी घाट की मरम्मत कराई।`,
      ' ',
      'प्रकाशस्तंभ का नक्शा इडा ने बनाया।',
      'प्रकाशस्तंभ का नक्शा किसने बनाया?',
    ],
    [
      'Arabic',
      (n) => `أصلح مجلس الميناء الرصيف الشمالي في عام ${n}.`,
      ' ',
      'وقد صممت المنارة إيدا برانت.',
      'من صمم المنارة؟',
    ],
  ])('keeps the answer in %s', async (_, sentence, space, answer, query) => {
    const { text, kind } = await compressArticle(generateParagraphs(100, answer, { sentence, space }).join(space), {
      query,
    });
    expect(kind).toBe('prose');
    expect(text).toContain(answer);
  });

  it('keeps the answer to each subquery', async () => {
    const secondFact = 'Its bell weighs nine tonnes.';
    const { text } = await compressArticle(`${article}\n\n${generateParagraphs(40, secondFact).join('\n\n')}`, {
      query: 'When did the harbour board map the northern quay? What does the bell weigh?',
    });
    expect(text).toContain(secondFact);
  });

  it("keeps a chunk's source with its text", async () => {
    const chunks = generateParagraphs(60, fact).map((text, index) => `[${index}] source: archive/${index}\n${text}`);
    expect((await compressArticle(chunks.join('\n\n'))).text).toContain('[30] source: archive/30\n');
  });

  it('keeps the headings above an answer, lists the omitted sections, and never splits a code block', async () => {
    const code = '```sh\nlighthouse --designed\n\nlighthouse --lit\n```';
    const sections = generateParagraphs(60, fact).map((text, index) => `## Part ${index}\n\n${text}`);
    const { text } = await compressArticle([...sections, code].join('\n\n'));
    expect(text).toContain('## Part 30\n');
    expect(text).toMatch(/not shown, including Part \d+; Part/);
    expect(text).toContain(code);
  });

  it('is compressed inside a JSON string', async () => {
    const { text } = await compressArticle(JSON.stringify({ title: 'Town', body: article }));
    expect(text).toContain(fact);
    expect(text).toContain('sentences not shown');
  });
});

it.each([
  ['under 3,000 tokens', generateParagraphs(30, fact).join('\n\n'), {}],
  ['with an empty query', article, { query: '' }],
  ['when the query is unrelated', article, { query: 'Fix the failing websocket test' }],
  ['when the task is to summarize it', article, { query: 'Summarize who designed the lighthouse' }],
  ['read from disk', article, { call: createReadCall('town.txt') }],
  ['printed by an unknown command', article, { call: createBashCall('./show town') }],
  ['from a ticket', article, { call: { name: 'mcp__tracker__get_issue', input: {} } }],
  ['that is a skill', `---\nname: town\ndescription: How to\n---\n${article}`, {}],
  ['that contains instructions', article.replaceAll('The county', 'You must never say the county'), {}],
  ['that is a comment in a source file', `/*\n${article}\n*/\nint x;`, {}],
  [
    'that is source with long docstrings',
    generateParagraphs(60, fact)
      .map((text, n) => `def f${n}():\n    """${text}"""`)
      .join('\n\n'),
    {},
  ],
])('leaves text unchanged %s', async (_, text, job) => {
  expect((await compressArticle(text, job)).text).toBe(text);
});

it('splits any text into sentences whose concatenation equals it', async () => {
  const fragment = fc.constantFrom('Word ', 'end. ', '\n', '。', '😀', 'x'.repeat(700), 'Dr. ');
  const property = fc.property(fc.array(fragment, { maxLength: 200, size: 'max' }), (fragments) => {
    const sentences = splitSentences(fragments.join(''));
    expect(sentences.join('')).toBe(fragments.join(''));
    expect(sentences.every((sentence) => sentence.isWellFormed())).toBe(true);
  });
  await fc.assert(property, { seed: 1 });
});
