import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { queryOriginal } from '../../../src/core/retrieve/index.ts';
import { compressSample, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { generateList } from '../../support/records.ts';

const generateStatements = (n, indent, end = ';') =>
  generateList(8, (step) => `${indent}record(total, "step ${step} of job ${n}")${end}`).join('\n');
const createBracedGenerator = (formatSignature, end) => (n) =>
  `${formatSignature(`job${n}`)} {\n${generateStatements(n, '  ', end)}\n}`;

/** For each extension: the first line, a function generator and the last line of a source file. */
const SOURCES = {
  py: ['import os', (n) => `def job${n}(total):\n${generateStatements(n, '    ', '')}`],
  js: ["const os = require('os');", createBracedGenerator((name) => `const ${name} = (total) =>`)],
  ts: ["import os from 'os';", createBracedGenerator((name) => `export function ${name}(total: number): void`)],
  go: ['package jobs', createBracedGenerator((name) => `func (q *Queue) ${name}(total int)`, '')],
  rs: ['use std::fs;', createBracedGenerator((name) => `pub fn ${name}(total: u32)`)],
  java: ['public class Queue {', createBracedGenerator((name) => `public void ${name}(int total)`), '}'],
  c: ['#include <stdio.h>', createBracedGenerator((name) => `static char *${name}(int total)`)],
  cpp: ['#include <vector>', createBracedGenerator((name) => `void Queue::${name}(int total)`)],
};
const generateSource = (extension, count = 12) => {
  const [firstLine, generateFunction, lastLine = ''] = SOURCES[extension];
  return [firstLine, ...generateList(count, generateFunction), lastLine].join('\n\n');
};
const compressAggressively = (text, file, job = {}) =>
  compressSample(text, { call: createReadCall(file), level: 'aggressive', isRequested: true, ...job });
const addLineNumbers = (text) =>
  text
    .split('\n')
    .map((line, index) => `${index + 1}\t${line}`)
    .join('\n');

defineCompressorContractTests(
  'code',
  fc
    .tuple(fc.constantFrom(...Object.keys(SOURCES)), fc.nat(20), fc.nat(200))
    .map(([extension, count, truncatedChars]) => ({
      text: generateSource(extension, count).slice(0, -truncatedChars - 1),
      call: createReadCall(`jobs.${extension}`),
      isRequested: true,
    })),
);

describe.each(Object.keys(SOURCES))('a .%s file', (extension) => {
  const source = generateSource(extension);
  const [firstLine, generateFunction] = SOURCES[extension];

  it('keeps imports, signatures and the body named in the query, and states the line ranges of other bodies', async () => {
    const { text } = await compressAggressively(source, `jobs.${extension}`, { query: 'Why is job7 slow?' });
    for (const expectedText of [firstLine, generateFunction(7), generateFunction(3).split('\n')[0]])
      expect(text).toContain(expectedText);
    expect(text).not.toContain('of job 3');
    const [, from, to] = /(?:#|\/\/) «8 body lines not shown \((\d+)-(\d+)\)»/.exec(text);
    expect((await queryOriginal(source, { lines: `${from}-${to}` })).content).toBe(
      generateFunction(0).split('\n').slice(1, 9).join('\n'),
    );
  });

  it('is detected without a file name', async () => {
    expect((await compressSample(source, { level: 'aggressive', isRequested: true })).kind).toBe('code');
  });

  it('retrieves one function by name, with or without line numbers', async () => {
    expect((await queryOriginal(source, { symbol: 'job4' })).content.replace(/^Lines \d+-\d+:\n/, '')).toBe(
      generateFunction(4),
    );
    expect((await queryOriginal(addLineNumbers(source), { symbol: 'job4()' })).content.match(/of job \d+/g)).toEqual(
      generateList(8, () => 'of job 4'),
    );
  });
});

const longSentence = 'It goes on for a while about things that an outline can do without.';

it.each([
  [
    'py',
    `def tidy():\n    """Tidies up.\n\n    ${longSentence}\n    """\n    pass`,
    /"""Tidies up\.\n {4}""" # «4 body lines/,
  ],
  [
    'ts',
    `/**\n * Tidies up.\n * ${longSentence}\n */\nfunction tidy() {}`,
    / \* Tidies up\.\n \* «2 comment lines[^\n]*» \*\/\nfunction/,
  ],
  [
    'rs',
    `/// Tidies up.\n/// ${longSentence}\n/// ${longSentence}\nfn tidy() {}`,
    /\/\/\/ Tidies up\.\n\/\/\/ «2 comment lines/,
  ],
  [
    'js',
    `const sizes = [\n${generateList(30, (n) => `  ${n * 1000},`).join('\n')}\n];`,
    /sizes = \[\n {2}\/\/ «30 data lines.*\n\];/,
  ],
  [
    'c',
    `#define TWICE(x) \\\n  puts("${longSentence}"), \\\n  ((x) + (x))\nint y;`,
    /TWICE\(x\) \\\n {2}\/\/ «2 body lines.*\nint y;/,
  ],
  [
    'cpp',
    `Pool::Pool(int n)\n  : size(n),\n    name("${longSentence}") {}`,
    /Pool\(int n\)\n {2}\{\} \/\/ «2 body lines/,
  ],
])('keeps the start of a long comment, table, macro or constructor in .%s', async (extension, code, expected) => {
  expect((await compressAggressively(`${generateSource(extension)}\n${code}\n`, `a.${extension}`)).text).toMatch(
    expected,
  );
});

it('outlines the content of a function that wraps the entire module', async () => {
  expect((await compressAggressively(`(function () {\n${generateSource('js')}\n})();`, 'a.js')).text).toContain(
    'const job11 =',
  );
});

it('outlines a numbered read with CRLF', async () => {
  const { text } = await compressAggressively(addLineNumbers(generateSource('go').replaceAll('\n', '\r\n')), 'a.go');
  expect(text).toMatch(/3\tfunc \(q \*Queue\) job0\(total int\) \{\r\n {2}\/\/ «8 body lines not shown \(4-11\)»/);
});

it.each([
  ['by default', { level: 'balanced' }],
  [
    'when the call requests a line range',
    { call: { name: 'Read', input: { file_path: 'a.ts', offset: 1, limit: 500 } } },
  ],
  ['in an unsupported language', { call: createReadCall('a.zig') }],
])('leaves source unchanged %s', async (_, job) => {
  expect((await compressAggressively(generateSource('ts'), 'a.ts', job)).text).toBe(generateSource('ts'));
});

it('resolves a method by its class, and falls back to search if no definition matches', async () => {
  const source =
    'class Cat:\n    def speak(self):\n        purr()\n\nclass Dog:\n    @loud\n    def speak(self):\n        bark()\n';
  expect((await queryOriginal(source, { symbol: 'Dog.speak' })).content).toBe(
    'Lines 6-8:\n    @loud\n    def speak(self):\n        bark()',
  );
  expect((await queryOriginal(source, { symbol: 'purr' })).content).toMatch(/^1 match/);
});

defineInsertionPropertyTest(
  'code',
  fc.constantFrom('export const RETRY_LIMIT = 9000;', 'export function purgeQueue(): void {}').map((insertion) => ({
    lines: generateList(12, SOURCES.ts[1]),
    insertion,
    call: createReadCall('a.ts'),
    level: 'aggressive',
    isRequested: true,
  })),
  10,
);

describe('a file that an agent reads at aggressive', () => {
  const job = { call: createReadCall('a.ts'), level: 'aggressive', contextTokens: 50_000 };
  const generateFile = (statementCount) =>
    generateList(50, (n) => {
      const statements = generateList(statementCount, (step) => `  record(total, "step ${step} of job ${n}");`);
      return `export function job${n}(total: number): void {\n${statements.join('\n')}\n}`;
    }).join('\n');

  it('is outlined if the savings exceed the expected cost of reading it again', async () => {
    expect((await compressSample(generateFile(80), job)).kind).toBe('code');
  });

  it('stays complete if the outline saves less', async () => {
    expect((await compressSample(generateFile(4), job)).skipped).toBe('no-gain');
    expect((await compressSample(generateFile(4), { ...job, isRequested: true })).kind).toBe('code');
  });
});
