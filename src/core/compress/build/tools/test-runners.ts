import type { BuildTool } from './types.ts';

const GO_PASS = /\s*--- PASS: (\S+) \([\d.]+s\)/;
const TAP_PASS = /\s*ok \d+ (?:- )?([^#]+)/;
const SUREFIRE_PASS =
  /(?:\[INFO\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: [\d.,]+ s(?:ec)? --? in (.+)/;
const CTEST_PASS = /\s*\d+\/\d+ Test +#\d+: (\S+) \.* +Passed +[\d.]+ sec/;
const GOOGLE_TEST_PASS = /\[ {7}OK \] (\S+) \(\d+ ms\)/;

export const TEST_RUNNERS: Record<string, BuildTool> = {
  pytest: {
    program: /pytest/,
    banner: /= test session starts =|\b\d+ (?:passed|failed)(?:, \d+ \w+)* in [\d.]+s\b/,
    passed: [/\S+::.* PASSED(?: +\[ *\d+%\])?/, /PASSED \S+::.+/, /(?:\S+\.py )?\.+ +\[ *\d+%\]/],
  },
  unittest: {
    program: /unittest/,
    banner: /\bRan \d+ tests? in [\d.]+s/,
    passed: [/\w+ \([\w.]+\) \.\.\. ok/],
  },
  'Jest, Vitest, Mocha, Playwright, Bun and node:test': {
    program: /jest|vitest|mocha|playwright test|bun test/,
    banner:
      /\bTest Suites: .{0,80}\d total|\bTest Files {2}\d| RUN {2}v\d+\.\d|\d passing \(\d+m?[sm]\)|Running \d+ tests? using \d|\bbun test v\d|Ran \d+ tests? across|ℹ tests \d/,
    passed: [/\s*[✓✔√] .+/, /\s*PASS +(?:\S+ +)?\S+\.[cm]?[jt]sx?(?: \([\d.]+ m?s\))?/, /\(pass\) .+/],
    started: [/\s*▶ (.+)/],
    finished: [/\s*✔ (.+) \([\d.]+ms\)/],
  },
  TAP: {
    banner: /TAP version \d|# tests +\d/,
    passed: [TAP_PASS],
    details: [/\s+(?:---|\.\.\.|duration_ms: [\d.]+|type: '(?:test|suite)')/],
    progress: [/\s+1\.\.[1-9]\d*/],
    started: [/\s*# Subtest: (.+)/],
    finished: [TAP_PASS],
  },
  Go: {
    program: /go|gotestsum/,
    banner: /=== RUN {3}[A-Z]|--- (?:PASS|FAIL): [A-Z]|\b(?:ok {2}|FAIL)\t\S+\t[\d(]|\bgo: downloading /,
    passed: [GO_PASS, /ok {2}\s+\S+\s+[\d.]+s/],
    cached: [/ok {2}\s+\S+\s+\(cached\)/],
    progress: [/go: (?:downloading|extracting) \S+ v\S+/],
    started: [/=== (?:RUN|PAUSE|CONT|NAME) +(\S+)/],
    finished: [GO_PASS],
  },
  Cargo: {
    program: /cargo/,
    banner: /\btest result: (?:ok|FAILED)\. \d|\bFinished \S+ (?:profile )?\[|\berror: could not compile `/,
    passed: [/test \S.* \.\.\. ok/, /\s+PASS \[ *[\d.]+s\] .+/],
    progress: [/\s*(?:Compiling|Checking|Downloaded|Downloading|Fresh|Documenting) [\w-]+ v\d\S*(?: \(\S+\))?/],
  },
  Surefire: {
    program: /mvnw?/,
    banner: / T E S T S\b/,
    passed: [SUREFIRE_PASS],
    started: [/(?:\[INFO\] )?Running (.+)/],
    finished: [SUREFIRE_PASS],
  },
  CTest: {
    program: /ctest/,
    banner: /\bTest project [/A-Z]|\d% tests passed/,
    passed: [CTEST_PASS],
    started: [/\s+Start +\d+: (\S+)/],
    finished: [CTEST_PASS],
  },
  GoogleTest: {
    banner: /\[={10}\] (?:Running )?\d+ tests? from/,
    passed: [GOOGLE_TEST_PASS],
    started: [/\[ RUN {6}\] (\S+)/],
    finished: [GOOGLE_TEST_PASS],
  },
  'dotnet test': {
    program: /dotnet test/,
    banner: /\bTest run for \S+\.dll|\b(?:Passed|Failed)! +- Failed: /,
    passed: [/\s+Passed \S.* \[(?:< )?\d[\d ms]*\]/],
  },
  'RSpec, Minitest, PHPUnit and ExUnit': {
    banner: /\b\d+ (?:examples|runs|tests|doctests),.{0,40} \d+ failures?|\bPHPUnit \d/,
    passed: [/\.{20,}(?: +\d+ \/ \d+ \( *\d+%\))?/],
  },
};
