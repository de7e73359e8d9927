import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stripTerminalControls } from '../../../src/core/compress/shared/terminal.ts';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';

const call = createBashCall('./simulate');
const generateLines = (count, createLine, separator = '\n') =>
  Array.from({ length: count }, (_, index) => createLine(index)).join(separator);
const generateBase64 = (byteCount) =>
  Buffer.from(Array.from({ length: byteCount }, (_, n) => (n * n * 31 + n) % 251)).toString('base64');

const OUTPUT_BLOCKS = [
  'The Harbour lies under fog, and no ferry leaves before noon today',
  'The Harbour lies under fog, and no ferry leaves at all\nTickets for the morning boats can be used on any later day this week\nAsk at the kiosk beside the lighthouse for a refund or a hot drink',
  'Waiting for the tide to turn',
  '',
  '─'.repeat(90),
  generateLines(6, (n) => `[ferry:timetable] Crossing ${n} leaves from the north pier`),
];
const outputArbitrary = fc
  .array(fc.constantFrom(...OUTPUT_BLOCKS), { minLength: 20, maxLength: 60 })
  .map((blocks) => `${blocks.join('\n')}\nEnd`);

/** Decodes compressed text using only what its notes say. */
function expandNotes(text) {
  const lines = [];
  let [label, labeledLineCount] = ['', 0];
  for (const line of text.replace(/(.)«(\d+) times»/g, (_, sign, count) => sign.repeat(count)).split('\n')) {
    const cycle = /^«the (?:(\d+) lines|line) above, (\d+) more times?»$/.exec(line);
    const copy = /^«same (?:(\d+) lines|line) as above, starting "(.*)"»$/.exec(line);
    const shared = /^«the next (\d+) lines each start with "(.*)"»$/.exec(line);
    if (cycle) for (let round = 0; round < cycle[2]; round++) lines.push(...lines.slice(-(cycle[1] ?? 1)));
    else if (copy)
      lines.push(...lines.slice(lines.findIndex((seen) => seen.startsWith(copy[2]))).slice(0, copy[1] ?? 1));
    else if (shared) [label, labeledLineCount] = [shared[2], Number(shared[1])];
    else lines.push((labeledLineCount-- > 0 ? label : '') + line);
  }
  return lines.join('\n');
}

describe('the output of any program', () => {
  it('collapses repeats, labels and horizontal rules losslessly', async () => {
    let compressedCount = 0;
    const property = fc.asyncProperty(outputArbitrary, async (original) => {
      const { text } = await compressSample(original, { call, retrievable: false });
      compressedCount += Number(text !== original);
      expect(expandNotes(text)).toBe(original);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
    expect(compressedCount).toBeGreaterThan(100);
  });

  it('counts a repeated line, with CRLF too', async () => {
    const { text } = await compressSample(`${'Waiting for the tide\r\n'.repeat(100)}Done`, { call });
    expect(text).toBe('Waiting for the tide\r\n«the line above, 99 more times»\nDone');
  });

  it('replaces the echo of a long command with a note', async () => {
    const command = `python -c "\n${generateLines(30, (n) => `print(tide(${n}), file=out)`)}\n"`;
    const { text } = await compressSample(`${command}\nhigh water`, { call: createBashCall(command) });
    expect(text).toBe('«the command, echoed by the terminal»\nhigh water');
  });

  it('keeps the ends of a line of encoded data, and all of it if retrieval is unavailable', async () => {
    const original = `Before\ntoken ${generateBase64(6000)} expires soon\nAfter`;
    expect((await compressSample(original, { call })).text).toMatch(
      /^Before\ntoken .*not shown.*expires soon\nAfter$/s,
    );
    expect((await compressSample(original, { call, retrievable: false })).text).toBe(original);
  });

  it('keeps every line of a small output that looks like progress', async () => {
    const original = generateLines(40, (n) => `probed api-${n} [====>] ${n}% ${n === 17 ? 'stale' : 'ok'}`);
    expect((await compressSample(original, { call })).text).toBe(original);
  });

  it('summarizes a long run of progress bars like any template', async () => {
    const formatBar = (n) =>
      `train ${Math.floor(n / 6)}%|${'█'.repeat(1 + (n >> 6))}| ${n + 1}/600 [${20 + (n % 7)}it/s]`;
    const { text } = await compressSample(generateLines(600, formatBar), { call });
    expect(text).toContain(formatBar(599));
    expect(text.split('\n').length).toBeLessThan(60);
  });

  it('shows the lines with a zero, and the range of the others', async () => {
    const formatLine = (n) => `migrated user ${1000 + n}: ${n % 200 === 61 ? 0 : 3 + (n % 50)} rows copied`;
    const { text } = await compressSample(generateLines(900, formatLine), { call });
    for (const n of [61, 261, 461, 661, 861]) expect(text).toContain(formatLine(n));
    expect(text).toMatch(/"migrated user <user>: <rows> rows copied"; user 1\d+ to 1\d+; rows 3 to 52/);
  });

  it('shows the line at which a series turns', async () => {
    const formatLine = (n) => `epoch ${n} loss ${(0.3 + Math.abs(n - 333) / 400).toFixed(4)}`;
    const { text, isLossy } = await compressSample(generateLines(600, formatLine), { call });
    expect(isLossy).toBe(true);
    expect(text).toContain(`\n${formatLine(333)}\n`);
  });

  it('keeps the line that names the item of each failure and outlier in a loop', async () => {
    const formatItem = (n) =>
      `Importing part${n}.csv\nread ${n === 250 ? 0 : 40 + (n % 9)} rows\nmerged ${n % 7} keys${n % 17 === 5 ? '\nERROR bad header' : ''}`;
    const { text, isLossy } = await compressSample(generateLines(400, formatItem), { call });
    expect(isLossy).toBe(true);
    expect(text).toContain('Importing part250.csv\nread 0 rows');
    for (let n = 5; n < 400; n += 17) expect(text).toContain(formatItem(n));
  });

  it('never summarizes rows of bare numbers', async () => {
    const original = generateLines(600, (n) => `${n} ${n * 7} ${(n * 31) % 97}`);
    expect((await compressSample(original, { call })).text).toBe(original);
  });

  defineInsertionPropertyTest(
    'text',
    fc.record({
      lines: fc
        .integer({ min: 30, max: 600 })
        .map((count) => Array.from({ length: count }, (_, n) => `probed shard ${n} took ${20 + (n % 9)}ms... ok`)),
      insertion: fc.constantFrom(
        'probed shard 7 took 21ms... FAILED (connection refused)',
        'probed shard 7 took 21ms... stale',
        'probed shard 7 took 9400ms... ok',
        'Verbindung zum Server getrennt',
      ),
      call: fc.constant(call),
    }),
  );

  it('keeps the ends of a minified line, and what the query names', async () => {
    const line = generateLines(900, (n) => `function f${n}(a){return a.${n === 500 ? 'tideTable' : 'x'}};`, '');
    const { text } = await compressSample(line, {
      call: createReadCall('app.min.js'),
      query: 'Who uses tideTable?',
    });
    for (const piece of ['function f0(', 'f500(a){return a.tideTable}', 'f899(a)']) expect(text).toContain(piece);
    expect(text.length).toBeLessThan(1100);
  });

  it('truncates a 10 MB line at code point boundaries', async () => {
    const { text } = await compressSample(`x${'🌊'.repeat(2_500_000)}x`, { call });
    expect(text.length).toBeLessThan(1000);
    expect(text.isWellFormed()).toBe(true);
  });

  it('shows every version in a lock file, and the whole entry of a package that the query names', async () => {
    const formatEntry = (name, n) => `name = "${name}"\nversion = "1.${n}.0"\nchecksum = "${n}f00d"`;
    const lock = generateLines(400, (n) => `[[package]]\n${formatEntry(n === 300 ? 'tides' : `crate${n}`, n)}\n`);
    const { text } = await compressSample(lock, {
      call: createReadCall('Cargo.lock'),
      query: 'Which version of tides?',
    });
    expect(text.match(/^crate\d+ 1\.\d+\.0$/gm)).toHaveLength(399);
    expect(text).toContain(formatEntry('tides', 300));
    expect(text).not.toContain('200f00d');
  });

  it.each([
    ['Python', 'def sail(self):\n    if self.fog:\n        return self.wait_for_the_fog_to_lift_over_the_harbour()\n'],
    ['TOML', '[ferry]\nimage = "registry.example/harbour/ferry:1.2.3"\nport = 8080\nnotes = "fog permitting"\n'],
    ['SQL', 'CREATE TABLE crossings (\n  pier text NOT NULL REFERENCES piers,\n  leaves timestamptz\n);\n'],
    ['Markdown', '## Crossings\n\n- Ferries leave from the north pier every hour\n- Bicycles travel free\n'],
  ])('leaves %s unchanged even if it is repetitive', async (_, block) => {
    expect((await compressSample(block.repeat(30), { call })).text).toBe(block.repeat(30));
  });

  defineCompressorContractTests(
    'text',
    fc.tuple(outputArbitrary, fc.string({ unit: 'binary' })).map(([text, noise]) => ({ text: text + noise, call })),
  );
});

it.each([
  ['colored text', '\x1b[31mred\x1b[0m\nplain', 'red\nplain'],
  ['a redrawn percentage', 'got 10%\rgot 60%\rdone', 'done'],
  ['a redrawn counter', 'file 1\rfile 2\rfile 3', 'file 3'],
  ['an erased line', 'thinking\r\x1b[Kready', 'ready'],
  ['backspaces', 'wait |\b/\b-\bok', 'wait ok'],
  ['an overwritten error', 'write failed at 40%\rgot 50%\rgot 60%', 'write failed at 40%\rgot 60%'],
  ['rows that end in a carriage return', 'pier,full\rnorth,40%\rnorth,40%', 'pier,full\rnorth,40%\rnorth,40%'],
])('strips terminal controls from %s', (_, raw, displayed) => {
  expect(stripTerminalControls(raw, true).text).toBe(displayed);
});

it('omits the frames of a spinner that erases itself with backspaces, and counts them', async () => {
  const frames = Array.from({ length: 80 }, (_, index) => `${'-\\|/'[index % 4]} Uploading...${'\b'.repeat(14)}`);
  const { text } = await compressSample(`Error: push failed: ${frames.join('')}no credentials`);
  expect(text).toMatch(/^«80 overwritten progress lines not shown\. .*»\nError: push failed: no credentials$/);
});

it('omits overwritten progress lines only if retrieval is available', async () => {
  const text = Array.from({ length: 100 }, (_, index) => `Receiving objects: ${index + 1}% (${index * 37}/3663)`).join(
    '\r',
  );
  expect((await compressSample(text)).text).toMatch(/^«99 overwritten progress lines not shown\. headroom_retrieve/);
  expect((await compressSample(text, { retrievable: false })).text).toBe(text);
});
