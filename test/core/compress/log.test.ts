import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { detectSeverity } from '../../../src/core/compress/shared/severity.ts';
import { extractLogFields } from '../../../src/core/compress/templates/index.ts';
import { Lines } from '../../../src/core/text/lines.ts';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';

const call = createBashCall('kubectl logs shop');
const formatTimestamp = (second) => new Date(Date.UTC(2031, 2, 4, 8) + second * 1000).toISOString();
const generateInfoLines = (count, getSecond = (index) => index) =>
  Array.from({ length: count }, (_, index) =>
    index % 3 === 0
      ? `${formatTimestamp(getSecond(index))} INFO cache refreshed ${100 + (index % 17)} keys`
      : `${formatTimestamp(getSecond(index))} INFO served order ${700_000 + index * 7} in ${20 + (index % 13)}ms`,
  );
const joinWithInserts = (lines, inserts) =>
  lines.flatMap((line, index) => (index in inserts ? [inserts[index], line] : line)).join('\n');
const compressLogWithInserts = (inserts, job = {}) =>
  compressSample(joinWithInserts(generateInfoLines(900), inserts), { call, ...job });

const generateWord = (index) => (index * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
const generatePhrase = (index) => `${generateWord(index + 9)} the ${generateWord(index + 400)}`;

const JEST_BLOCK = `FAIL src/cart.test.js
  ● cart › adds tax

    expect(received).toBe(expected)

    Expected: 119
    Received: 100

      at Object.<anonymous> (src/cart.test.js:14:21)`;
const PYTHON_TRACE = `${formatTimestamp(5)} ERROR import stopped
Traceback (most recent call last):
  File "/srv/shop/importer.py", line 31, in load
    rows = sheet.rows()
shop.sheets.Locked: held by another process`;

describe('logs', () => {
  it('shows all of 25 different failures in 5,000 lines', async () => {
    const components = 'billing search mailer ledger uploads sessions quotas exports webhooks reports audit'.split(' ');
    const failures = [
      ...components.map((component) => `${formatTimestamp(1)} ERROR the ${component} worker stopped answering`),
      ...Array.from({ length: 12 }, (_, index) => `${formatTimestamp(2)} ERROR gateway answered PAY-${4100 + index}`),
      JEST_BLOCK,
      `${formatTimestamp(3)} INFO replica 4 is 93 segments behind its leader`,
    ];
    const inserts = Object.fromEntries(failures.map((failure, index) => [100 + index * 190, failure]));
    const log = joinWithInserts(generateInfoLines(5000), inserts);
    const { text, kind } = await compressSample(log, { call });
    expect(failures).toHaveLength(25);
    for (const failure of failures) expect(text).toContain(failure);
    expect(kind).toBe('log');
    expect(text.length).toBeLessThan(log.length / 20);
  });

  it('does not read the dash of an arrow as a minus sign', async () => {
    const getHeapSize = (index) => 400 + ((index * 7919) % 601);
    const log = Array.from(
      { length: 601 },
      (_, index) => `${formatTimestamp(index)} INFO collected ${getHeapSize(index)}M->${200 + (index % 7)}M`,
    ).join('\n');
    const { text } = await compressSample(log, { call });
    const [, minimum, maximum] = /(\d+)M to (\d+)M/.exec(text);
    expect(Number(minimum)).toBeLessThan(420);
    expect(Number(maximum)).toBeGreaterThan(980);
  });

  it('accounts for every line, shown or omitted, in order', async () => {
    const original = joinWithInserts(generateInfoLines(900), { 300: PYTHON_TRACE, 600: JEST_BLOCK }).split('\n');
    const { text } = await compressSample(original.join('\n'), { call });
    let nextLine = 0;
    for (const line of text.split('\n')) {
      const omissionMatch = /^«(\d+) lines? not shown/.exec(line);
      if (omissionMatch) nextLine += Number(omissionMatch[1]);
      else if (!/^«\d+ omitted lines/.test(line)) expect(line).toBe(original[nextLine++]);
    }
    expect(nextLine).toBe(original.length);
  });

  it('shows a repeated stack trace once, with every frame, and summarizes its copies', async () => {
    const frames = Array.from({ length: 50 }, (_, index) => `\tat org.springframework.Step${index}.run(Step.java:1)`);
    const formatTrace = (cart) => [`${formatTimestamp(cart)} ERROR no cart ${cart}`, ...frames].join('\n');
    const carts = Array.from({ length: 40 }, (_, index) => 100 + index * 20);
    const { text } = await compressLogWithInserts(Object.fromEntries(carts.map((cart) => [cart, formatTrace(cart)])));
    expect(text).toContain(`${formatTrace(100)}\n«same text as the record above, except for these fields: `);
    for (const cart of carts) expect(text).toMatch(new RegExp(`cart:? (\\d+, )*${cart}\\b`));
    expect(text.match(/Step7\.run/g)).toHaveLength(1);
  });

  it('lists every address and user of a template', async () => {
    const users = 'ada bob cleo dan eve finn gus hal ivy jo kim lee max nia'.split(' ');
    const lines = Array.from(
      { length: 700 },
      (_, index) =>
        `${formatTimestamp(index)} sshd[${index}]: Accepted key for ${users[index % 14]} from 10.0.0.${index % 60} port ${3000 + index}`,
    );
    const { text } = await compressSample(lines.join('\n'), { call });
    expect(text).toContain('"<time> sshd[<pid>]: Accepted key for <name> from <address> port <port>"');
    for (const user of users) expect(text).toContain(`${user} ×`);
    for (let host = 0; host < 60; host++) expect(text).toContain(`10.0.0.${host} ×`);
  });

  it.each([
    ['a status word', 'job 5 finished: ok', 'job 5 finished: stale'],
    ['a status code', 'GET /cart/5 200 3ms', 'GET /cart/5 404 3ms'],
    ['an exit code', 'job 5 ended with exit 0', 'job 5 ended with exit 137'],
    ['a failure count', 'batch 5 done, 0 errors', 'batch 5 done, 2 errors'],
    ['an outcome inside a token', 'job 5 is step3_PASSED', 'job 5 is step3_FAILED'],
  ])('never puts lines that differ in %s into one template', (_, common, rare) => {
    const { columns } = extractLogFields(new Lines(`${`${common}\n`.repeat(30)}${rare}`));
    const { cells } = columns.find(({ name }) => name === 'template');
    expect(cells).toEqual([...new Array(30).fill(common), rare]);
  });

  it('ranks what remains of a very large log, and keeps its failures and isolated lines', async () => {
    const banner = Array.from({ length: 1500 }, (_, index) => `${formatTimestamp(0)} INFO ${generatePhrase(index)}`);
    const failure = `${formatTimestamp(0)} ERROR the tide table is missing`;
    const novelLine = `${formatTimestamp(450)} INFO leader changed`;
    const log = joinWithInserts([...banner, ...generateInfoLines(900)], { 20: failure, 2000: novelLine });
    const { text } = await compressSample(log, { call });
    for (const expected of [failure, novelLine, 'a selection']) expect(text).toContain(expected);
    expect(text.length).toBeLessThan(log.length / 4);
  });

  it.each([
    ['an outlier inside a template', `${formatTimestamp(450)} INFO served order 703151 in 9400ms`],
    ['a Japanese error', `${formatTimestamp(450)} INFO 注文の保存に失敗しました`],
    ['a line in another format', '{"level":50,"msg":"ledger is read-only"}'],
  ])('keeps %s', async (_, line) => {
    expect((await compressLogWithInserts({ 450: line })).text).toContain(line);
  });

  it('keeps a rare variant of a common template', async () => {
    const states = ['queued', 'packed', 'labelled', 'shipped', 'delivered'];
    const lines = generateInfoLines(900).map(
      (_, index) => `${formatTimestamp(index)} INFO parcel ${index} is now ${states[index % 5]}`,
    );
    const rareLine = `${formatTimestamp(500)} INFO parcel 77 is now quarantined`;
    expect((await compressSample(joinWithInserts(lines, { 500: rareLine }), { call })).text).toContain(rareLine);
  });

  it('keeps an ordinary line only if the query names it', async () => {
    expect((await compressLogWithInserts({})).text).not.toContain('order 703514');
    expect((await compressLogWithInserts({}, { query: 'What became of order 703514?' })).text).toContain(
      'order 703514',
    );
  });

  it('keeps the records of a template around an idle period', async () => {
    const lines = generateInfoLines(900, (index) => (index < 500 ? index : index + 3 * 3600));
    expect((await compressSample(lines.join('\n'), { call })).text).toContain(`${lines[499]}\n${lines[500]}`);
  });

  it('compresses a file with a BOM and CRLF like an LF file, and preserves its line endings', async () => {
    const clean = joinWithInserts(generateInfoLines(900), { 300: PYTHON_TRACE });
    const job = { call: createReadCall('/var/log/shop.log') };
    const compressedText = (await compressSample(`\ufeff${clean.replaceAll('\n', '\r\n')}`, job)).text;
    const normalizeText = (text) => text.replace(/[\ufeff\r]|hash=\w+/g, '');
    expect(compressedText).toContain(PYTHON_TRACE.replaceAll('\n', '\r\n'));
    expect(normalizeText(compressedText)).toBe(normalizeText((await compressSample(clean, job)).text));
  });

  it('recognizes a log from an unknown command', async () => {
    expect((await compressLogWithInserts({}, { call: createBashCall('./serve') })).kind).toBe('log');
  });

  it('recognizes a log that quotes code', async () => {
    const queries = generateInfoLines(300).map(
      (_, index) => `${formatTimestamp(index)} statement: SELECT * FROM carts WHERE id = ${index};`,
    );
    expect((await compressSample(queries.join('\n'))).kind).toBe('log');
  });

  it('leaves a timestamped history unchanged', async () => {
    const history = Array.from({ length: 200 }, (_, index) => `${formatTimestamp(index)} ${generatePhrase(index)}`);
    expect((await compressSample(history.join('\n'), { call: createBashCall('./history') })).skipped).toBe('no-gain');
  });

  it('states each template once if retrieval is unavailable, and can be decoded from its notes', async () => {
    const original = joinWithInserts(generateInfoLines(900), { 300: PYTHON_TRACE });
    const { text } = await compressSample(original, { call, retrievable: false });
    const templates = new Map();
    const decodedLines = text.split('\n').flatMap((line) => {
      const definition = /^«below, "(T\d+) .*" stands for "(.*)"»$/.exec(line);
      if (definition) templates.set(definition[1], definition[2]);
      const [tag, ...cells] = line.split(' ');
      return definition ? [] : (templates.get(tag)?.replace(/<\w+>/g, () => cells.shift()) ?? line);
    });
    expect(decodedLines.join('\n')).toBe(original);
    expect(text).toContain(PYTHON_TRACE);
    expect(text.length).toBeLessThan(original.length / 2);
  });

  defineInsertionPropertyTest(
    'log',
    fc.record({
      lines: fc.integer({ min: 200, max: 500 }).map((count) => generateInfoLines(count)),
      insertion: fc.constantFrom(
        PYTHON_TRACE,
        `${formatTimestamp(9)} INFO served order 700063 FAILED`,
        `${formatTimestamp(9)} INFO leader changed`,
        `${formatTimestamp(9)} INFO served order 700063 in 9400ms`,
        `${formatTimestamp(9)} INFO cache refreshed 0 keys`,
      ),
      call: fc.constant(call),
    }),
  );

  defineCompressorContractTests(
    'log',
    fc
      .tuple(fc.integer({ min: 40, max: 400 }), fc.dictionary(fc.nat(40).map(String), fc.string({ unit: 'binary' })))
      .map(([count, inserts]) => ({ text: joinWithInserts(generateInfoLines(count), inserts), call })),
  );
});

it.each([
  ['E0304 08:00:01.000001 1 sync.go:12] volume detached', 'error'],
  ['03-04 08:00:01.000  12  14 W Camera: lens is slow', 'warning'],
  ['ts=1 level=warn msg="request failed, retrying"', 'warning'],
  ['10.0.0.1 - - [04/Mar/2031:08:00:01 +0000] "GET / HTTP/1.1" 502 12', 'error'],
  ['Ошибка записи на диск', 'error'],
  ['INFO finished with 0 errors', undefined],
  ['INFO loaded lib/error.js', undefined],
  ['INFO lease expired', 'suspicious'],
])('classifies the severity of %s as %s', (line, severity) => {
  expect(detectSeverity(line)).toBe(severity);
});

it.each([
  [
    '2031-03-04 23:59:50,120 INFO [7] sent 1,204 rows in 3.5ms',
    { time: '2031-03-04 23:59:50,120', rows: '1,204', duration: '3.5ms', level: 'INFO' },
  ],
  [
    '::1 - [31/Mar/2031:23:59:50 +0000] "GET /a?b=1 HTTP/1.1" 404',
    { time: '31/Mar/2031:23:59:50 +0000', path: '/a?b=1', status: '404' },
  ],
  [
    'Mar  4 23:59:50 gate sshd[41]: user=root from 10.0.0.7:22',
    { time: 'Mar  4 23:59:50', pid: '41', user: 'root', address: '10.0.0.7', port: '22' },
  ],
  [
    'epoch 3 steps 40 val_loss -0.35 peer 2001:db8::7.',
    { epoch: '3', steps: '40', val_loss: '-0.35', address: '2001:db8::7' },
  ],
  ['{"level":30,"took":"1.5s","cost":"$18.44"}', { level: '30', took: '1.5s', cost: '$18.44' }],
  [
    'due 20 Nov 2025, paid 21.11.2025, total −1\u202f299,25',
    { time: '20 Nov 2025', date: '21.11.2025', total: '−1\u202f299,25' },
  ],
])('names the fields of %s', (line, expected) => {
  const { columns } = extractLogFields(new Lines(line));
  expect(Object.fromEntries(columns.map(({ name, cells }) => [name, cells[0]]))).toMatchObject(expected);
});

it('makes fields of a component and of two names, but not of a status with few values', () => {
  const lines = Array.from({ length: 200 }, (_, index) => {
    const [component, user, team] = [3, 11, 13].map((count) => generateWord(count + (index % count)));
    return `${formatTimestamp(index)} INFO [${component}] member ${user} ${index % 2 ? 'joined' : 'left'} team ${team}`;
  });
  const { columns } = extractLogFields(new Lines(lines.join('\n')));
  expect(new Set(columns.find(({ name }) => name === 'template').cells)).toEqual(
    new Set(['left', 'joined'].map((verb) => `<time> INFO [<name>] member <name_2> ${verb} team <name_3>`)),
  );
});

it('states a timestamp and logger name once for adjacent lines that share them', async () => {
  const prefix = 'Mar  4 08:00:00 shop kernel: ';
  const messages = Array.from({ length: 40 }, (_, index) => generatePhrase(index));
  const failure = `${prefix}disk check failed`;
  const { text } = await compressSample([...messages.map((message) => prefix + message), failure].join('\n'), { call });
  expect(text).toBe([`«the next 40 lines each start with "${prefix}"»`, ...messages, failure].join('\n'));
});

it('summarizes a huge log, and still encodes it losslessly if it cannot be retrieved', async () => {
  const original = generateInfoLines(6000).join('\n');
  const [lossy, lossless] = await Promise.all(
    [true, false].map((retrievable) => compressSample(original, { call, retrievable })),
  );
  expect(lossy.text.length).toBeLessThan(original.length / 50);
  expect(lossless).toMatchObject({ kind: 'log', isLossy: false });
});
