import type { ContentKind, Level } from '../../src/core/compress/types.ts';
import type { ToolCall } from '../../src/core/tool-call/types.ts';
import { createBashCall, createReadCall } from '../../test/support/compress.ts';
import { DATA_FORMATS, TABLE_FORMATS } from '../../test/support/records.ts';
import {
  generateFileDiff,
  generateLogLine,
  generateOrder,
  generatePod,
  generateSourceFunction,
  generateStatement,
} from './generators.ts';
import { capitalizeWord, generateFragments, type SampleRandom } from './random.ts';

export interface ContentSample {
  /** The content kind that the router is expected to detect. */
  kind: ContentKind;
  call: ToolCall;
  level?: Level;
  /** Generates a text of about `charCount` characters. */
  generate(random: SampleRandom, charCount: number): string;
}

export const SAMPLE_QUERY = 'Which refund failed, and why did the payment gateway time out?';

type RecordGenerator = (random: SampleRandom, index: number) => unknown;

/** Serializes 50 records to estimate their size, then enough records to reach `charCount`. */
const createRecordsGenerator =
  (generate: RecordGenerator, serialize: (createRecordsGenerator: never[]) => string): ContentSample['generate'] =>
  (random, charCount) => {
    const serializeRecords = (length: number) =>
      serialize(Array.from({ length }, (_, index) => generate(random, index) as never));
    return serializeRecords(Math.ceil((charCount * 50) / serializeRecords(50).length));
  };

const createLinesGenerator =
  (generate: (random: SampleRandom, index: number) => string, prefix = '', suffix = ''): ContentSample['generate'] =>
  (random, charCount) =>
    prefix + generateFragments(charCount, (index) => generate(random, index)).join('\n') + suffix;

const generateDataPoint: RecordGenerator = (random, index) => [
  1_798_794_000 + index * 15,
  random.nextInt(90_000) / 1000,
];
const generateErrorLine = (random: SampleRandom) =>
  generateLogLine(random, ['ERROR', `refund ${random.nextInt(90_000)} failed: gateway timed out`]);
const generateTestLine = (random: SampleRandom, index: number) =>
  `tests/${random.pickArea()}/test_${random.pickNoun()}.py::test_${random.pickVerb()}_${index} ${index === 9 ? 'FAILED' : 'PASSED'}`;
const generateHtmlSection = (random: SampleRandom) =>
  `<section class="part"><h2>${capitalizeWord(random.pickNoun())}</h2><p>${random.generateParagraph(5)} <a href="/${random.generateHex(6)}">More</a></p></section>`;
const addLineNumbers = (text: string): string =>
  text
    .split('\n')
    .map((line, index) => `${index + 1}\t${line}`)
    .join('\n');

const apiCall = createBashCall('curl -s https://shop.example.com/orders');
const fetchCall = { name: 'WebFetch', input: { url: 'https://example.com/article' } };

/** Sample tool output for every content kind. */
export const CONTENT_SAMPLES = {
  'JSON records': { kind: 'json', call: apiCall, generate: createRecordsGenerator(generateOrder, JSON.stringify) },
  'JSON, indented': { kind: 'json', call: apiCall, generate: createRecordsGenerator(generateOrder, DATA_FORMATS.JSON) },
  'JSON, nested': {
    kind: 'json',
    call: apiCall,
    generate: createRecordsGenerator(generatePod, (items) => JSON.stringify({ items })),
  },
  'JSON lines': {
    kind: 'json',
    call: apiCall,
    generate: createRecordsGenerator(generateOrder, DATA_FORMATS['JSON lines']),
  },
  'JSON number pairs': {
    kind: 'json',
    call: apiCall,
    generate: createRecordsGenerator(generateDataPoint, (values) => JSON.stringify({ values })),
  },
  XML: { kind: 'json', call: apiCall, generate: createRecordsGenerator(generateOrder, DATA_FORMATS.XML) },
  YAML: { kind: 'json', call: apiCall, generate: createRecordsGenerator(generateOrder, DATA_FORMATS.YAML) },
  CSV: {
    kind: 'table',
    call: createBashCall('python report.py'),
    generate: createRecordsGenerator(generateOrder, TABLE_FORMATS.CSV),
  },
  'psql table': {
    kind: 'table',
    call: createBashCall('psql -f orders.sql'),
    generate: createRecordsGenerator(generateOrder, TABLE_FORMATS.psql),
  },
  'aligned columns': {
    kind: 'table',
    call: createBashCall('shop orders'),
    generate: createRecordsGenerator(generateOrder, TABLE_FORMATS.aligned),
  },
  log: {
    kind: 'log',
    call: createBashCall('kubectl logs deploy/shop'),
    generate: createLinesGenerator((random, index) =>
      index % 997 === 20 ? generateErrorLine(random) : generateLogLine(random),
    ),
  },
  'log from any program': {
    kind: 'log',
    call: createBashCall('./serve'),
    generate: createLinesGenerator((random) => generateLogLine(random)),
  },
  'test run': {
    kind: 'build',
    call: createBashCall('pytest -v'),
    generate: createLinesGenerator(
      generateTestLine,
      '===== test session starts =====\n',
      '\n===== 1 failed in 41.20s =====',
    ),
  },
  search: {
    kind: 'search',
    call: createBashCall('grep -rn order packages'),
    generate: createLinesGenerator(
      (random, index) => `packages/p${index >> 3}/src/index.ts:${(index % 8) * 30 + 1}:  ${generateStatement(random)}`,
    ),
  },
  listing: {
    kind: 'listing',
    call: createBashCall('find . -type f'),
    generate: createLinesGenerator(
      (random, index) => `./packages/p${index >> 6}/src/m${index >> 3}/${random.generateName()}${index % 8}.ts`,
    ),
  },
  diff: { kind: 'diff', call: createBashCall('git diff'), generate: createLinesGenerator(generateFileDiff) },
  'file read': {
    kind: 'read',
    call: createReadCall('src/shop.ts'),
    generate: (...size) => addLineNumbers(createLinesGenerator(generateSourceFunction)(...size)),
  },
  'code outline': {
    kind: 'code',
    call: createReadCall('src/shop.ts'),
    level: 'aggressive',
    generate: createLinesGenerator(generateSourceFunction),
  },
  HTML: {
    kind: 'html',
    call: fetchCall,
    generate: createLinesGenerator(generateHtmlSection, '<!doctype html><html><body><main>', '</main></body></html>'),
  },
  prose: {
    kind: 'prose',
    call: fetchCall,
    generate: createLinesGenerator((random) => `${random.generateParagraph(6)}\n`),
  },
  'minified line': {
    kind: 'text',
    call: createReadCall('dist/shop.min.js'),
    generate: (random, charCount) =>
      generateFragments(charCount, () => `function ${random.generateName()}(a){return a.b${random.nextInt(99)}}`).join(
        ';',
      ),
  },
} satisfies Record<string, ContentSample>;
