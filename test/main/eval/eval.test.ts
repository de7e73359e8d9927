import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { readEvalCases } from '../../../src/main/eval/case-files.ts';
import { estimateAccuracy, estimatePairedDifference } from '../../../src/main/eval/confidence-intervals.ts';
import { isCorrectAnswer } from '../../../src/main/eval/score.ts';
import { BUILT_IN_SUITES } from '../../../src/main/eval/suites.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { createCliEnvironment } from '../../support/cli.ts';
import { findMarkerHash, generateServiceLog } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';
import { writeJsonLines } from '../../support/transcripts.ts';

const writeCaseFile = (rows, newline) => writeJsonLines(join(createTempDirectory(), 'mine.jsonl'), rows, newline);

/** The first answer is on a line that compression keeps, and the second on one that it omits. */
const CASES = [
  { question: 'What failed?', context: generateServiceLog(0), answer: 'card processor' },
  { question: 'Anything else?', context: generateServiceLog(0), answer: 'orders/123' },
];

/** Answers correctly if and only if the answer is in the prompt, and retrieves once if the tool is declared. */
function respondAsMockModel({ json: { messages, tools = [] } }, response) {
  const promptText = messages.map(({ content }) => content).join('\n');
  const { answer } = CASES.find(({ question }) => promptText.includes(question)) ?? {};
  const hash = tools.some((tool) => tool.function.name === 'headroom_retrieve') && findMarkerHash(promptText);
  const retrieve = { name: 'headroom_retrieve', arguments: JSON.stringify({ hash, lines: '120-130' }) };
  const message =
    !promptText.includes(answer) && hash && messages.length < 5
      ? { tool_calls: [{ id: 'again', type: 'function', function: retrieve }] }
      : { content: promptText.includes(answer) ? answer : 'No idea.' };
  const usage = { prompt_tokens: promptText.length >> 2, completion_tokens: 5 };
  response.end(JSON.stringify({ choices: [{ message }], usage }));
}

async function runEvalCommand(args, { respond = respondAsMockModel, env } = {}) {
  const provider = await startMockProvider(respond);
  const command = [CLI_SCRIPT_PATH, 'eval', '--model', 'gpt-5.4', '--base-url', `${provider.url}/v1`, ...args];
  const run = promisify(execFile)(process.execPath, command, { env: createCliEnvironment(createTempDataPaths(), env) });
  return { provider, ...(await run.catch(({ code, stderr }) => ({ code, stderr }))) };
}

test('a model that retrieves keeps its accuracy, and the cost includes the retrieval', async () => {
  const { stdout, provider } = await runEvalCommand([writeCaseFile(CASES), '--json'], {
    env: { OPENAI_API_KEY: 'fake-key' },
  });
  const [{ baseline, compressed, difference }] = JSON.parse(stdout).suites;
  expect([baseline.accuracy.value, compressed.accuracy.value, difference.value]).toEqual([1, 1, 0]);
  expect(compressed).toMatchObject({ retrievals: 1, outputTokens: 15 });
  expect(compressed.usd).toBeLessThan(baseline.usd / 3);
  expect(provider.received.map(({ headers }) => headers.authorization)).toEqual(Array(5).fill(undefined));
});

test('without tools an omitted answer is lost, and the report shows it with its baseline', async () => {
  const { stdout } = await runEvalCommand([writeCaseFile(CASES), '--no-tools']);
  expect(stdout).toMatch(/Uncompressed +100% \(34 to 100\).*\$0.*\n +Compressed +50% \(9 to 91\)/);
  expect(stdout).toMatch(/-50 points .*1 lost, 0 gained/);
});

test('all built-in suites run, and each is compressed', async () => {
  const { suites } = JSON.parse((await runEvalCommand(['--limit', '2', '--json'])).stdout);
  expect(suites.map(({ name, shortened }) => [name, shortened])).toEqual(
    Object.keys(BUILT_IN_SUITES).map((name) => [name, 2]),
  );
});

test('a pair with a failed request is excluded from both variants', async () => {
  const respond = (request, response) =>
    request.raw.includes('What failed?') && !request.raw.includes('«')
      ? response.writeHead(400).end('{"error":{"message":"too long"}}')
      : respondAsMockModel(request, response);
  const report = JSON.parse((await runEvalCommand([writeCaseFile(CASES), '--json'], { respond })).stdout);
  expect(report).toMatchObject({ suites: [{ cases: 1 }], failures: [expect.stringContaining('400: too long')] });
});

test('retries after a 429 response', async () => {
  let requestCount = 0;
  const respond = (request, response) =>
    requestCount++ === 0 ? response.writeHead(429).end() : respondAsMockModel(request, response);
  const report = JSON.parse((await runEvalCommand([writeCaseFile(CASES), '--json'], { respond })).stdout);
  expect(report).toMatchObject({ suites: [{ cases: 2 }], failures: [] });
});

test('a rejected key stops the run early, and is not printed', async () => {
  const respond = ({ headers }, response) => response.writeHead(401).end(`Wrong: ${headers.authorization}`);
  const { code, stderr, provider } = await runEvalCommand(['--key-env', 'MINE'], {
    respond,
    env: { MINE: 'fake-key' },
  });
  expect([code, provider.received.length, provider.received[0].headers.authorization]).toEqual([
    1,
    3,
    'Bearer fake-key',
  ]);
  expect(stderr).toContain('returned 401');
  expect(stderr).not.toContain('fake-key');
});

test('parses a file with a BOM, CRLF and empty lines, and reports the number of an invalid line', () => {
  const saved = writeCaseFile([`\uFEFF${JSON.stringify(CASES[0])}`, '', CASES[1]], '\r\n');
  expect(readEvalCases(saved)).toEqual(readEvalCases(writeCaseFile(CASES)));
  expect(() => readEvalCases(writeCaseFile([CASES[0], { question: 'Why?', context: '' }]))).toThrow(
    /mine.jsonl:2: answer/,
  );
  expect(() => readEvalCases(writeCaseFile(['{"question":']))).toThrow(/mine.jsonl:1: not JSON/);
});

test('every built-in text answer is in its context', () => {
  for (const { context, expected } of [...BUILT_IN_SUITES.facts(), ...BUILT_IN_SUITES.reading()])
    expect(context).toContain(expected[0]);
});

const restart = { name: 'restart', arguments: { id: 'a' } };
test.for([
  [['the Marigold'], { text: 'It was Marigold.' }, true],
  [['six'], { text: 'sixteen' }, false],
  [['542'], { text: '542ms' }, true],
  [['东京'], { text: '首都是东京。' }, true],
  [['first'], { text: `first ${'and so on '.repeat(99)}` }, false],
  [[1234], { text: '2 × 617 = 1,234.' }, true],
  [[617], { text: '2 × 617 = 1,234.' }, false],
  [restart, { calls: [{ name: 'restart', input: '{"id":"a","now":true}' }] }, true],
  [restart, { calls: [{ name: 'restart', input: '{"id":"b"}' }] }, false],
])('%j against %j is %s', ([expected, answer, expectedVerdict]) => {
  expect(isCorrectAnswer({ expected }, { text: '', calls: [], ...answer })).toBe(expectedVerdict);
});

test('the interval of a difference covers the true value in about 95% of runs', () => {
  const probabilities = { gained: 0.04, lost: 0.12 };
  const computeBinomial = (n, k) => (k === 0 ? 1 : (computeBinomial(n - 1, k - 1) * n) / k);
  let coverage = 0;
  for (let gained = 0; gained <= 50; gained++) {
    for (let lost = 0; gained + lost <= 50; lost++) {
      const { low, high } = estimatePairedDifference(gained, lost, 50);
      const combinationCount = computeBinomial(50, gained) * computeBinomial(50 - gained, lost);
      const probability =
        combinationCount * probabilities.gained ** gained * probabilities.lost ** lost * 0.84 ** (50 - gained - lost);
      if (low <= -0.08 && -0.08 <= high) coverage += probability;
    }
  }
  expect(coverage).toBeCloseTo(0.95, 1);
  expect(estimateAccuracy(0, 20).high).toBeCloseTo(0.161, 3);
});
