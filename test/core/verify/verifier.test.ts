import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { routeContent } from '../../../src/core/compress/router.ts';
import { createOmittedSegment, createTextSegment, embedSegments } from '../../../src/core/compress/segments.ts';
import { Lines } from '../../../src/core/text/lines.ts';
import { classifyToolCall } from '../../../src/core/tool-call/index.ts';
import { verifyContent } from '../../../src/core/verify/index.ts';
import { generateParagraphs } from '../../support/articles.ts';
import { createBashCall } from '../../support/compress.ts';
import { generateList } from '../../support/records.ts';

const ALL_RULES = ['pattern', 'group', 'ranked'];
const ANY_LINE = { name: 'pattern', patterns: [/.*/] };
const findFailedCheck = (text, segments, kind = 'build', rules = ALL_RULES) =>
  verifyContent(text, { kind, segments }, rules)?.check;

/** Verifies output that shows `shownLine` and omits `omittedLine` by `rule`. */
function verifyOmittedLine(omittedLine, rule, { shownLine = 'start', kind, rules } = {}) {
  const lines = new Lines(`${shownLine}\n${omittedLine}`);
  return findFailedCheck(
    lines.text,
    [createTextSegment(lines, 0, 1), createOmittedSegment(lines, 1, 2, rule)],
    kind,
    rules,
  );
}

describe('the pattern rule', () => {
  it.each([
    'db ... FAILED (connection refused)',
    'ok  \tshop/cart\t0.01s [no tests to run]',
    'ok  \tshop/cart\t0.01s\tcoverage: 12.5% of statements',
    'ok 3 - refund # SKIP no gateway',
    'test_cart.py::test_total SKIPPED',
    'test cart::total ... ignored',
    '-- Looking for zlib.h - not found',
  ])('never covers %s', (line) => expect(verifyOmittedLine(line, ANY_LINE)).toBe('pattern'));

  it.each([
    '  ✓ reports an error if the user is not found (3 ms)',
    'test_cart.py::test_error[failed] PASSED [ 10%]',
    '   Compiling error-chain v0.12.4',
    '=== RUN   TestParse/error',
  ])('may cover %s', (line) => expect(verifyOmittedLine(line, ANY_LINE)).toBeUndefined());

  it('needs a match of the whole line', () => {
    expect(
      verifyOmittedLine('Compiling tide, then deleting /srv', { name: 'pattern', patterns: [/Compiling \w+/] }),
    ).toBe('pattern');
  });

  it('is rejected in a lossless pass', () => expect(verifyOmittedLine('ok', ANY_LINE, { rules: [] })).toBe('rule'));
});

describe('a failure in a ranked omission', () => {
  const RANKED = { name: 'ranked' };

  it.each([
    ['log', '10:01 ERROR job 7: disk full', '10:02 ERROR job 8: disk full', undefined],
    ['log', '10:01 ERROR job 7: disk full', '10:02 ERROR job 8: lease lost', 'failure'],
    ['log', 'ERROR primary refused replica', 'ERROR replica refused primary', 'failure'],
    ['json', '{"status":"failed","reason":"quota"}', '{"status":"failed","reason":"timeout"}', 'failure'],
    ['json', '{"title":"Add a test"}', '{"title":"Fix the error page","error":null}', undefined],
    ['table', 'api,Running', 'worker,CrashLoopBackOff', 'failure'],
    ['search', 'a.ts:1:start', 'a.ts:2:throw new Error("failed")', undefined],
  ])('of %s after %s: %s gives %s', (kind, shownLine, omittedLine, expected) => {
    expect(verifyOmittedLine(omittedLine, RANKED, { shownLine, kind })).toBe(expected);
  });
});

it.each([
  ['makeResult rootCost', undefined],
  ['makeResult totalCost', 'summary'],
])('a ranked omission that names "%s" gives %s', (title, expected) => {
  const rule = { name: 'ranked', titles: [title] };
  expect(verifyOmittedLine('a.ts:7:rootCost = makeResult()', rule, { kind: 'search' })).toBe(expected);
});

describe('a repeat note', () => {
  const verifyNote = (text, noteText, repeat) => {
    const lines = new Lines(text);
    const note = { type: 'note', text: noteText, span: lines.getRange(1, lines.length), repeat };
    return findFailedCheck(text, [createTextSegment(lines, 0, 1), note]);
  };
  const repeat = { source: [0, 6], count: 2 };

  it.each([
    ['port 1\nport 1\nport 1', 'the line above, 2 more times', repeat, undefined],
    ['port 1\nport 1\nport 1', 'the line above, 3 more times', repeat, 'count'],
    ['port 1\nport 1\nport 2', 'the line above, 2 more times', repeat, 'count'],
    ['port 1\nport 1\nport 1', 'the line above, 2 more times', undefined, 'count'],
  ])('for %j that says "%s" with %j gives %s', (text, noteText, noteRepeat, expected) => {
    expect(verifyNote(text, noteText, noteRepeat)).toBe(expected);
  });
});

it('checks each line that a note says has a label', () => {
  const verifyLabel = (text) => {
    const lines = new Lines(text);
    const unlabeledLines = lines.all.map((line, index) => ({
      type: 'shown',
      text: line.slice(5),
      span: lines.getRange(index),
    }));
    return findFailedCheck(text, [
      { type: 'note', text: 'the next 2 lines each start with "api: "' },
      ...unlabeledLines,
    ]);
  };
  expect(verifyLabel('api: web\napi: up')).toBeUndefined();
  expect(verifyLabel('api: web\nweb: up')).toBe('count');
});

it.each([
  ['json-string', 'tide\\nlow', 'tide\nlow', 'tide\nhigh'],
  ['terminal-codes', '\x1b[31mlow\x1b[0m', 'low', 'high'],
  ['line-numbers', '  12\tlow', 'low', 'ow'],
])('accepts only a true %s decoding', (encoding, text, decodedText, falseText) => {
  const verifyDecoding = (shownText) => {
    const segments = [{ type: 'shown', text: shownText, span: [0, shownText.length] }];
    return findFailedCheck(text, embedSegments(segments, { encoding, span: [0, text.length], text: shownText }));
  };
  expect(verifyDecoding(decodedText)).toBeUndefined();
  expect(verifyDecoding(falseText)).toBeDefined();
});

describe("a compressor's corrupted output", () => {
  const orders = generateList(400, (n) => ({ id: n, region: ['north', 'south'][n % 2], total: 10 + ((n * 37) % 90) }));
  const requestLog = generateList(
    400,
    (n) => `10:${10 + (n >> 4)}:${10 + (n % 16)} INFO served /cart in ${20 + ((n * 7) % 50)} ms`,
  ).join('\n');
  const SAMPLES = {
    json: ['curl https://example.org/orders', JSON.stringify(orders)],
    table: ['./export-orders', ['id,region,total', ...orders.map((order) => Object.values(order))].join('\n')],
    log: ['kubectl logs shop', requestLog],
    'colored log': ['kubectl logs shop', requestLog.replaceAll('INFO', '\x1b[32mINFO\x1b[0m')],
    'log in JSON': ['curl https://example.org/job', JSON.stringify({ log: requestLog })],
    prose: ['curl https://example.org/town', generateParagraphs(60, 'Ida designed the lighthouse.').join('\n\n')],
  };
  const mapColumns = (segment, corruptClaim) => {
    const columns = segment.group?.columns ?? [];
    const index = columns.findIndex(({ claim }) => corruptClaim(claim));
    if (index === -1) return undefined;
    const column = { ...columns[index], claim: corruptClaim(columns[index].claim) };
    return [{ ...segment, group: { ...segment.group, columns: columns.with(index, column) } }];
  };
  /** Each returns the segments that replace `segment`, or a falsy value if it does not apply. */
  const CORRUPTIONS = [
    (segment) => segment.type === 'gap' && [],
    (segment) => segment.type === 'gap' && [segment, segment],
    (segment) => segment.type === 'gap' && [{ ...segment, count: segment.count + 1 }],
    (segment) => segment.type === 'gap' && [{ ...segment, rule: { name: 'pattern', patterns: [/ok/] } }],
    (segment) => segment.group && [],
    (segment) => mapColumns(segment, (claim) => claim.type === 'range' && { ...claim, max: claim.min }),
    (segment) =>
      mapColumns(
        segment,
        ({ type, counts }) => type === 'values' && { type, counts: counts.with(0, [counts[0][0], counts[0][1] + 1]) },
      ),
    (segment) =>
      segment.group && [{ ...segment, group: { ...segment.group, records: segment.group.records.slice(1) } }],
  ];

  it.each(Object.entries(SAMPLES))('is rejected for %s', async (_name, [command, text]) => {
    const callInfo = classifyToolCall(createBashCall(command));
    const query = 'Who designed the lighthouse?';
    const routerInput = { callInfo, query, level: 'balanced', allowedRules: ALL_RULES, tokenBudget: 800 };
    const { kind, segments } = await routeContent(text, routerInput);
    expect(segments.some((segment) => segment.type === 'gap' && segment.rule)).toBe(true);
    expect(findFailedCheck(text, segments, kind)).toBeUndefined();
    const corruptedOutputs = CORRUPTIONS.map((corrupt) =>
      segments.flatMap((segment, index) =>
        corrupt(segment) ? [segments.toSpliced(index, 1, ...corrupt(segment))] : [],
      ),
    );
    for (const outputs of corruptedOutputs.filter((candidates) => candidates.length > 0)) {
      const property = fc.property(
        fc.constantFrom(...outputs),
        (output) => findFailedCheck(text, output, kind) !== undefined,
      );
      await fc.assert(property, { seed: 1, numRuns: 5 });
    }
  });
});

it('rejects output that leaves out a line, or re-encodes one without its number', () => {
  const lines = new Lines('total 12\nrefund 59');
  const firstLine = createTextSegment(lines, 0, 1);
  expect(findFailedCheck(lines.text, [firstLine])).toBe('coverage');
  expect(findFailedCheck(lines.text, [firstLine, { type: 'shown', text: 'refund=58', span: lines.getRange(1) }])).toBe(
    'coverage',
  );
  expect(
    findFailedCheck(lines.text, [firstLine, { type: 'shown', text: 'refund=59', span: lines.getRange(1) }]),
  ).toBeUndefined();
});
