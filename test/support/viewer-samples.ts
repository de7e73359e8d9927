// Tool calls for the tests of the originals viewer: at least one of every textual content kind.
import { SampleRandom } from '../../bench/data/random.ts';
import { CONTENT_SAMPLES } from '../../bench/data/samples.ts';
import { generateParagraphs } from './articles.ts';
import { createBashCall, createReadCall } from './compress.ts';
import { generateList } from './records.ts';

export const VIEWER_QUESTION = 'Why did the refund fail, and what architect designed the lighthouse?';

/** Returns a word of seven letters that is unique for each `index`, and shares no prefix with its neighbors. */
export const createUniqueWord = (index) =>
  (((index + 1) * 2_654_435_761) % 26 ** 7)
    .toString(26)
    .padStart(7, '0')
    .replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)));

const generateLines = (count, formatLine) =>
  generateList(count, (index) => formatLine(createUniqueWord(index), index))
    .flat()
    .join('\n');

const createStep = (call, result) => ({ ...call, result });

function createBenchStep(name, charCount = 24_000) {
  const { call, generate } = CONTENT_SAMPLES[name];
  return createStep(call, generate(new SampleRandom(1), charCount));
}

const generateTicket = (index) => ({
  id: createUniqueWord(index),
  status: index === 60 ? 'error' : 'open',
  avatar_url: `https://example.com/avatars/${createUniqueWord(1000 + index)}`,
  body: generateList(60, (word) => createUniqueWord(2000 + 60 * index + word)).join(' '),
});

const formatHunk = (word, index) => [
  `@@ -${index * 20 + 1},7 +${index * 20 + 1},7 @@`,
  ...generateList(7, (line) => {
    const statement = `  const ${createUniqueWord(5000 + 7 * index + line)} = await loadCustomerRecord(database, options);`;
    return line === 3 ? [`-${statement}`, `+  const ${word} = 1;`] : ` ${statement}`;
  }).flat(),
];

const sourceFile = generateLines(60, (word, index) => [
  `export function ${word}(total: number): void {`,
  ...generateList(30, (step) => `  record(total, "${createUniqueWord(100 + 30 * index + step)} of the job");`),
  '}',
]);
const numberedFile = generateLines(120, (word, index) => `${index + 1}\tconst ${word} = loadRecord(${index});`);

/** Each sample is the `steps` of a conversation. The last one's result has the content `kind`. */
export const VIEWER_SAMPLES = [
  { name: 'minified JSON', kind: 'json', steps: [createBenchStep('JSON records')] },
  { name: 'YAML', kind: 'json', steps: [createBenchStep('YAML')] },
  {
    name: 'JSON with long fields',
    kind: 'json',
    steps: [
      createStep(
        createBashCall('curl -s localhost/tickets'),
        JSON.stringify(generateList(80, generateTicket), null, 2),
      ),
    ],
  },
  { name: 'CSV', kind: 'table', steps: [createBenchStep('CSV')] },
  { name: 'log', kind: 'log', steps: [createBenchStep('log')] },
  {
    name: 'test run',
    kind: 'build',
    steps: [
      createStep(
        createBashCall('pytest -v'),
        `===== test session starts =====\n${generateLines(200, (word, index) => `tests/test_cart.py::test_${word} ${index === 9 ? 'FAILED' : 'PASSED'}`)}\n===== 1 failed, 199 passed in 4.20s =====`,
      ),
    ],
  },
  {
    name: 'search',
    kind: 'search',
    steps: [
      createStep(
        createBashCall('grep -rn run src'),
        generateLines(
          900,
          (word, index) => `src/f${index >> 5}.ts:${3 * index + 1}:  run(${word}, ${index % 17}, options);`,
        ),
      ),
    ],
  },
  {
    name: 'find',
    kind: 'listing',
    steps: [
      createStep(
        createBashCall('find . -type f'),
        generateLines(
          1500,
          (word, index) => `./${index < 18 ? 'src' : 'node_modules/lib'}/${word}_${createUniqueWord(9000 + index)}.js`,
        ),
      ),
    ],
  },
  {
    name: 'npm ls',
    kind: 'listing',
    steps: [
      createStep(
        createBashCall('npm ls --all'),
        generateLines(40, (word, index) => [
          `├─┬ ${word}@1.0.0`,
          '│ └─┬ mid@1.0.0',
          ...generateList(40, (leaf) => `│   ├── ${createUniqueWord(100 + 40 * index + leaf)}@1.${index}.0`),
        ]),
      ),
    ],
  },
  {
    name: 'dpkg -l',
    kind: 'listing',
    steps: [
      createStep(
        createBashCall('dpkg -l'),
        generateLines(
          600,
          (word, index) =>
            `ii  ${word.padEnd(24)} 2.${index % 9}    amd64    a library for ${createUniqueWord(1000 + index)}`,
        ),
      ),
    ],
  },
  {
    name: 'diff',
    kind: 'diff',
    steps: [
      createStep(
        createBashCall('git diff'),
        `diff --git a/shop.ts b/shop.ts\nindex 8f7acbe..df60895 100644\n--- a/shop.ts\n+++ b/shop.ts\n${generateLines(120, formatHunk)}`,
      ),
    ],
  },
  {
    name: 'git log',
    kind: 'git',
    isLossless: true,
    steps: [
      createStep(
        createBashCall('git log'),
        generateLines(30, (word, index) => [
          `commit ${new SampleRandom(index + 1).generateHex(40)}`,
          'Author: Ana Lima <ana@example.com>',
          `Date:   Fri Jan 1 09:${10 + index}:00 2027 +0000`,
          `\n    Rename ${word}\n`,
        ]),
      ),
    ],
  },
  {
    name: 'web page',
    kind: 'html',
    steps: [
      createStep(
        CONTENT_SAMPLES.HTML.call,
        `<!doctype html><html><body><main>\n${generateLines(150, (word, index) => `<section class="${createUniqueWord(500 + index)}"><p>The ${word} quay was repaired in the spring.</p></section>`)}\n</main></body></html>`,
      ),
    ],
  },
  {
    name: 'article',
    kind: 'prose',
    steps: [
      createStep(
        { name: 'mcp__web__fetch', input: { url: 'https://example.org/town' } },
        generateParagraphs(120, 'The lighthouse was designed by Ida Brandt.', {
          sentence: (index) => `The harbor board recorded the ${createUniqueWord(index)} quay in that year.`,
        }).join('\n\n'),
      ),
    ],
  },
  {
    name: 'code outline',
    kind: 'code',
    level: 'aggressive',
    steps: [createStep(createReadCall('src/jobs.ts'), sourceFile)],
  },
  {
    name: 'repeated file read',
    kind: 'read',
    isLossless: true,
    steps: [numberedFile, numberedFile.replace('loadRecord(60)', 'loadChanged(60)')].map((text) =>
      createStep(createReadCall('src/shop.ts'), text),
    ),
  },
  {
    name: 'minified line',
    kind: 'text',
    steps: [
      createStep(
        createReadCall('dist/shop.min.js'),
        generateLines(1200, (word) => `function ${word}(a){return a.b}`).replaceAll('\n', ';'),
      ),
    ],
  },
];
