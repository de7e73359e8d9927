import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnSync } from 'cross-spawn';
import { expect } from 'vitest';
import { findMarkerHash, generateServiceLog } from './conversations.ts';
import { createTempDataPaths } from './service.ts';

const SOURCE = Array.from(
  { length: 60 },
  (_, index) =>
    `export function step${index}(total: number) {\n${`  total += weigh(total, ${index});\n`.repeat(12)}  return total;\n}\n`,
).join('\n');

/** Runs the packaged `headroom` command on input that requires its SQLite binding and its grammars. */
export function runPackagedSmokeTest(command) {
  const { directory } = createTempDataPaths();
  const runCommand = (args, input) => {
    const env = { ...process.env, HEADROOM_HOME: directory };
    const { stdout, stderr, status } = spawnSync(command, args, { env, input, cwd: directory, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const log = generateServiceLog();
  expect(runCommand(['retrieve', findMarkerHash(runCommand(['compress'], log))])).toBe(log);
  writeFileSync(join(directory, 'steps.ts'), SOURCE);
  expect(JSON.parse(runCommand(['compress', 'steps.ts', '--level', 'aggressive', '--json'])).transforms).toEqual([
    'code',
  ]);
}
