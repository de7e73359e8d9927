import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';

const generateLines = (count, createLine) => Array.from({ length: count }, (_, index) => createLine(index)).join('\n');
/** Returns a distinct word for each index, so that lines have different shapes. */
const generateWord = (index) => ((index + 50) * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

/** Each tool's command, a generator of passing lines, a failure report and the summary. */
const RUNS = [
  [
    'pytest -v',
    (n) => `tests/test_tram.py::test_stop_${n} PASSED          [ 40%]`,
    '=== FAILURES ===\n____ test_fare ____\n\n>       assert fare(2) == 5\nE       assert 4 == 5\n\ntests/test_tram.py:9: AssertionError',
    '=== 1 failed, 160 passed in 0.31s ===',
  ],
  [
    'npx jest',
    (n) => `PASS src/stop${n}.test.js`,
    'FAIL src/fare.test.js\n  ● fare › doubles\n\n    Expected: 5\n    Received: 4',
    'Test Suites: 1 failed, 161 total\nTests:       1 failed, 160 passed, 161 total',
  ],
  [
    'npx vitest run',
    (n) => ` ✓ test/stop.test.ts > stop ${n} opens`,
    ' FAIL  test/fare.test.ts > doubles\nAssertionError: expected 4 to be 5\n\n- 5\n+ 4',
    ' Test Files  1 failed (1)\n      Tests  1 failed | 160 passed (161)',
  ],
  [
    'node --test',
    (n) => `# Subtest: stop ${n}\nok ${n} - stop ${n}\n  ---\n  duration_ms: 0.${n}\n  ...`,
    "not ok 161 - fare\n  ---\n  error: '4 !== 5'\n  ...",
    '# tests 161\n# fail 1',
  ],
  [
    'go test -v ./...',
    (n) => `=== RUN   TestStop${n}\n--- PASS: TestStop${n} (0.00s)`,
    '=== RUN   TestFare\n    fare_test.go:9: got 4, want 5\n--- FAIL: TestFare (0.00s)',
    'FAIL\ttram/fare\t0.012s',
  ],
  [
    'cargo test',
    (n) => `test stops::opens_${n} ... ok`,
    "---- fare::doubles stdout ----\nthread 'fare::doubles' panicked at src/fare.rs:9:5:\n  left: 4\n right: 5",
    'test result: FAILED. 160 passed; 1 failed',
  ],
  [
    'make',
    (n) => `[ 40%] Building C object stop${n}.o`,
    "fare.c:9:3: error: 'zone' undeclared\n    9 |   zone++;\n      |   ^~~~",
    'make: *** [Makefile:4: fare.o] Error 1',
  ],
  [
    'mvn verify',
    (n) => `[INFO] Downloading from central: https://repo.example/stop/${n}.pom`,
    '[ERROR] /src/Fare.java:[9,3] cannot find symbol\n  symbol: variable zone',
    '[INFO] BUILD FAILURE',
  ],
  [
    './gradlew test',
    (n) => `StopTest > opens${n}() PASSED\n`,
    'FareTest > doubles() FAILED\n    java.lang.AssertionError at FareTest.java:9',
    'BUILD FAILED in 4s',
  ],
  [
    'npm install',
    (n) => `npm http fetch GET 200 https://registry.example/stop${n} 12ms (cache miss)`,
    'npm error code ERESOLVE\nnpm error peer tram@"^2" from fare@1.0.0',
    'added 160 packages in 3s',
  ],
  [
    'pip install tram',
    (n) => `Collecting stop${n}\n  Downloading stop${n}-1.0-py3-none-any.whl (12 kB)`,
    'ERROR: fare 1.0 requires zone<2, but you have zone 3.1',
    'Successfully installed tram-1.0',
  ],
  [
    'docker build .',
    (n) => `#7 sha256:0a${n} 1.2MB / 9MB 0.${n}s`,
    '#8 [internal] load build context\n#7 9.1 E: Unable to locate package fare',
    '#7 ERROR: process "/bin/sh -c apt-get install fare" did not complete successfully: exit code: 100',
  ],
];
const createRunOutput = ([, createPassingLine, failure, summary], count = 160) =>
  `${generateLines(count, createPassingLine)}\n${failure}\n${summary}\n`;
const [PYTEST] = RUNS;

describe('tests and builds', () => {
  it.each(RUNS)('%s: keeps the failure and the summary, and omits passing output', async (...run) => {
    const [command, , failure, summary] = run;
    for (const call of [createBashCall(command), createBashCall('./check.sh')]) {
      const { text, kind } = await compressSample(createRunOutput(run), { call });
      expect(kind).toBe('build');
      expect(text).toContain(failure);
      expect(text).toContain(summary);
      expect(text.length).toBeLessThan(failure.length + summary.length + 300);
    }
  });

  it('compresses CRLF output like LF output', async () => {
    const { text } = await compressSample(createRunOutput(PYTEST).replaceAll('\n', '\r\n'), {
      call: createBashCall('pytest'),
    });
    expect(text).toMatch(/^«160 lines not shown \(1-160\), passing tests/);
  });

  it('keeps the last line of a run that ends without a result', async () => {
    const { text } = await compressSample(generateLines(160, PYTEST[1]), { call: createBashCall('pytest') });
    expect(text).toMatch(/^«159 lines not shown \(1-159\), passing tests\. [^«]+»\n.*test_stop_159 PASSED/);
  });

  it('identifies a run without a call by its banner, although its reports look like source code', async () => {
    const report = generateLines(120, (n) => `    def ${generateWord(n)}(self):\n        return fare(${n})`);
    const output = `=== test session starts ===\n${generateLines(60, PYTEST[1])}\n=== FAILURES ===\n${report}\n${PYTEST[3]}`;
    const { text } = await compressSample(output);
    expect(text).toContain('60 lines not shown (2-61), passing tests');
    expect(text).toContain(report);
  });

  it.each([
    ['go test ./...', 'ok  \ttram/night\t0.005s [no tests to run]'],
    ['go test ./...', 'ok  \ttram/night\t0.005s\tcoverage: 12.5% of statements'],
    ['go test ./...', '?   \ttram/night\t[no test files]'],
    ['go test ./...', '=== RUN   TestNeverEnds'],
    ['go test ./...', '--- PASS: TestSlow (9.00s)'],
    ['pytest', 'tests/test_night.py ..ss..   [ 41%]'],
    ['npx vitest', ' ✓ test/night.test.ts (8 tests | 2 skipped) 4ms'],
    ['node --test', 'ok 7 - night # SKIP no timetable'],
    ['cargo test', 'test night ... ignored'],
    ['mvn', '[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s -- in NightTest'],
    ['./gradlew', '> Task :app:test UP-TO-DATE'],
    ['make', '-- Looking for night.h - not found'],
  ])('%s: keeps %j', async (command, line) => {
    const run = RUNS.find(([runCommand]) => runCommand.startsWith(command.slice(0, 7)));
    const output = `${generateLines(80, run[1])}\n${line}\n${createRunOutput(run)}`;
    const { text, isLossy } = await compressSample(output, { call: createBashCall(command) });
    expect(isLossy).toBe(true);
    expect(text).toContain(line);
  });

  it('omits a Maven test class only if all of its tests ran and passed', async () => {
    const classes = generateLines(
      30,
      (n) =>
        `[INFO] Running Stop${n}Test\n[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.01 s -- in Stop${n}Test`,
    );
    const { text } = await compressSample(`${classes}\n[INFO] BUILD SUCCESS`, { call: createBashCall('mvn test') });
    expect(text).toMatch(/^«60 lines not shown \(1-60\), passing tests/);
  });

  it('keeps the suite of a skipped test', async () => {
    const suite = '# Subtest: night\n    # Subtest: opens\n    ok 1 - opens\n    ok 2 - closes # SKIP\nok 9 - night';
    const { text } = await compressSample(`${suite}\n${createRunOutput(RUNS[3])}`);
    expect(text).toMatch(/# Subtest: night\n.*closes # SKIP/s);
  });

  it('does not group findings, benchmarks or a dependency tree', async () => {
    for (const createLine of [
      (n) => `F401 [*] \`${generateWord(n)}\` imported but unused\n --> app/stop${n}.py:1:8`,
      (n) => `BenchmarkFare/legs=${n}-2 \t 100\t ${n % 7}.5 ns/op\t 0 B/op`,
      (n) => `[INFO] +- org.tram:stop${n}:jar:1.${n}:compile`,
    ]) {
      const { isLossy } = await compressSample(generateLines(300, createLine), { call: createBashCall('make report') });
      expect(isLossy).toBeFalsy();
    }
  });

  it('keeps a skipped test, and a passing one that the query names', async () => {
    const skipped = 'tests/test_tram.py::test_night SKIPPED (no timetable) [ 41%]';
    const job = { call: createBashCall('pytest'), query: 'Does test_stop_117 run?' };
    const { text } = await compressSample(`${skipped}\n${createRunOutput(PYTEST)}`, job);
    expect(text).toContain(skipped);
    expect(text).toContain(PYTEST[1](117));
  });

  it('keeps the end of a failed CI step of an unknown tool, with its command', async () => {
    const formatStep = (name, body) => `##[group]Run ${name}\n${body}`;
    const generateFillerLines = (from) =>
      generateLines(300, (n) => `${generateWord(from + n)} the ${generateWord(from + n + 900)} for later`);
    const cause = 'timetable.yml has 3 stops out of order';
    const job = [
      formatStep('setup', generateFillerLines(0)),
      formatStep('tramlint', `${generateFillerLines(2000)}\n${cause}`),
      '##[error]Exit code 2.',
      generateFillerLines(4000),
    ];
    const log = job.join('\n').replace(/^/gm, '2031-03-04T08:00:00.0000000Z ');
    const { text } = await compressSample(log, { call: { name: 'get_job_logs', input: {} } });
    for (const line of [cause, 'Run tramlint', '##[error]Exit code 2.']) expect(text).toContain(line);
    expect(text).toContain('is a selection. For the rest');
    expect(text.length).toBeLessThan(log.length / 5);
  });

  it.each([
    [
      'a help text',
      'make help',
      generateLines(200, (n) => `${generateWord(n)}   builds the ${generateWord(n + 300)} target`),
    ],
    [
      'check marks that are not tests',
      './doctor',
      generateLines(60, (n) => `  ✓ found ${generateWord(n)} in the ${generateWord(n + 99)} folder`),
    ],
    ['checks of an unknown script', './check.sh', generateLines(60, (n) => `checking ${generateWord(n)}... yes`)],
    [
      'printed source',
      'npx prettier a.js',
      generateLines(200, (n) => `if (stop${n % 4}) {\n  throw new Error('closed');\n}`),
    ],
  ])('leaves %s unchanged', async (_, command, output) => {
    expect((await compressSample(output, { call: createBashCall(command) })).text).toBe(output);
  });

  defineCompressorContractTests(
    'build',
    fc.tuple(fc.constantFrom(...RUNS), fc.nat(200), fc.string({ unit: 'binary' })).map(([run, count, noise]) => ({
      text: `${noise}\n${createRunOutput(run, count)}`,
      call: createBashCall(run[0]),
    })),
  );

  defineInsertionPropertyTest(
    'build',
    fc
      .tuple(
        fc.constantFrom(...RUNS),
        fc.constantFrom(
          'checking ledger... FAILED (connection refused)',
          'the timetable was rewritten by another process',
          'ok  \ttram/night\t0.005s [no tests to run]',
          '--- PASS: TestSlow (91.00s)',
          'Preis.cs:line 31: Fehler beim Laden',
        ),
      )
      .map(([run, insertion]) => ({
        lines: createRunOutput(run).split('\n'),
        insertion,
        call: createBashCall(run[0]),
      })),
    60,
  );
});

it('omits the passing tests of a run that was piped through tail', async () => {
  const [command, createPassingLine, report, summary] = RUNS[0];
  const output = `${generateLines(50, createPassingLine)}\n${report}\n${summary}`;
  const { text } = await compressSample(output, { call: createBashCall(`${command} 2>&1 | tail -60`) });
  expect(text).toMatch(/^«50 lines not shown \(1-50\), passing tests\./);
  expect(text).toContain(`${report}\n${summary}`);
});

it('states no line range in output that the agent truncated', async () => {
  const [command, createPassingLine, report, summary] = RUNS[0];
  const passingLines = generateLines(50, createPassingLine);
  const output = `${report}\n${summary}\n... [20012 characters truncated] ...\n${passingLines}\n${summary}`;
  const { text } = await compressSample(output, { call: createBashCall(command) });
  expect(text).toContain('truncated] ...\n«50 lines not shown, passing tests.');
});

describe('diagnostics', () => {
  const compressDiagnostics = async (output, command) =>
    (await compressSample(output, { call: createBashCall(command), retrievable: false })).text;
  const formatTscError = (n) => `src/stop${n}.ts(${n},9): error TS7006: Parameter 'x' implicitly has an 'any' type.`;

  it('prints a repeated message once with every location, and each distinct one in full', async () => {
    const distinctErrors = generateLines(30, (n) => `src/fare.ts(${n},1): error TS2304: Cannot find name 'zone${n}'.`);
    const text = await compressDiagnostics(`${generateLines(150, formatTscError)}\n${distinctErrors}`, 'tsc');
    expect(text.match(/TS7006/g)).toHaveLength(1);
    for (let n = 0; n < 150; n++) expect(text).toContain(`src/stop${n}.ts(${n},9)`);
    expect(text).toContain(distinctErrors);
  });

  it('says that locations were moved, and whether the message has others', async () => {
    const createRun = (count) =>
      generateLines(count, (n) => `src/stop${n}.c:3:5: warning: unused variable 'fare' [-Wunused]`);
    expect(await compressDiagnostics(createRun(30), 'make')).toContain(
      '«this same diagnostic at 29 later locations, moved here:»',
    );
    expect(await compressDiagnostics(`${createRun(30)}\n\nafter the fix:\n${createRun(2)}`, 'make')).toContain(
      '«this same diagnostic at 29 later locations, moved here (2 more with this message elsewhere in the output):»',
    );
  });

  it('does not merge the diagnostics of two runs', async () => {
    const run = generateLines(20, formatTscError);
    const text = await compressDiagnostics(`${run}\n\nafter the fix:\n${run.replaceAll('stop', 'line')}`, 'make');
    expect(text).toMatch(/stop19.*after the fix:\nsrc\/line0.ts\(0,9\): error/s);
  });

  it('adds the file to an ESLint location, and keeps the file above an error', async () => {
    const warnings = generateLines(
      30,
      (n) => `/app/stop${n}.js\n  3:1  warning  Unexpected console statement  no-console\n`,
    );
    const error = "/app/fare.js\n  9:3  error  'zone' is not defined  no-undef";
    const text = await compressDiagnostics(`${warnings}\n${error}\n\n✖ 31 problems`, 'eslint .');
    expect(text).toContain('/app/stop14.js:3:1 /app/stop15.js:3:1');
    expect(text).toContain(error);
  });

  it('keeps each distinct excerpt, and the function of each location', async () => {
    const formatWarning = (n) =>
      `a${n}.c: In function 'f${n}':\na${n}.c:2:7: warning: unused variable 'v' [-Wunused-variable]\n    2 |   int v = ${n};`;
    const text = await compressDiagnostics(generateLines(30, formatWarning), 'make');
    expect(text).toContain("a17.c:2:7 in function 'f17'\n    2 |   int v = 17;");
  });

  it('leaves a message in place if an unknown line may continue it', async () => {
    const output = generateLines(
      30,
      (n) => `[ERROR] /src/A.java:[${n},3] cannot find symbol\n[ERROR]   symbol: zone${n}`,
    );
    expect(await compressDiagnostics(output, 'mvn compile')).toContain(output);
  });
});

describe('infrastructure changes', () => {
  const formatResource = (n, cidr = '10.0.0.0/8') =>
    `  # aws_rule.r[${n}] will be created\n  + resource "aws_rule" "r" {\n      + cidr     = "${cidr}"\n      + id       = (known after apply)\n      + owner    = (known after apply)\n      + protocol = "tcp"\n    }\n`;

  it('omits refresh lines, and prints how each resource differs from a similar one', async () => {
    const refresh = generateLines(40, (n) => `aws_queue.q${n}: Refreshing state... [id=q-${n}]`);
    const resources = generateLines(40, (n) => formatResource(n, n === 23 ? '0.0.0.0/0' : undefined));
    const output = `${refresh}\n\n${resources}\nPlan: 40 to add, 0 to change, 0 to destroy.`;
    const { text } = await compressSample(output, { call: createBashCall('make plan') });
    expect(text).toMatch(/^«41 lines not shown \(1-41\), progress/);
    expect(text.match(/will be created/g)).toHaveLength(40);
    expect(text).toContain('r[23] will be created\n«same as aws_rule.r[0], except:»\n      + cidr     = "0.0.0.0/0"');
  });

  it.each([
    [
      'tofu apply saved.plan',
      (n) => `aws_queue.q${n}: Creating...`,
      (n) => `aws_queue.q${n}: Creation complete after 1s [id=${n}]`,
    ],
    ['pulumi up', (n) => ` +  aws:sqs:Queue q${n} creating (0s)`, (n) => ` +  aws:sqs:Queue q${n} created (1s)`],
    [
      'cdk deploy',
      (n) => `Shop | 9:00 | CREATE_IN_PROGRESS | AWS::SQS::Queue | q${n}`,
      (n) => `Shop | 9:01 | CREATE_COMPLETE | AWS::SQS::Queue | q${n}`,
    ],
  ])('%s: keeps each completed change, and the start of an incomplete one', async (command, formatStart, formatEnd) => {
    const completed = generateLines(199, formatEnd);
    const { text } = await compressSample(`${generateLines(200, formatStart)}\n${completed}`, {
      call: createBashCall(command),
    });
    expect(text).toMatch(/^«199 lines not shown \(1-199\), progress/);
    expect(text).toContain(`${formatStart(199)}\n${completed}`);
  });
});
