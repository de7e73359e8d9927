import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Subprocess } from '../../../src/core/util/subprocess.ts';
import { createTempDirectory } from '../../support/service.ts';

const TIMEOUT_MS = 20_000;
const SCRIPT = `
import { HeadroomError } from '${new URL('../../../src/core/errors.ts', import.meta.url)}';
import { handleSubprocessTasks } from '${new URL('../../../src/core/util/subprocess.ts', import.meta.url)}';
handleSubprocessTasks(async ({ action }) => {
  if (action === 'reject') throw new HeadroomError('not_found', 'missing file');
  if (action === 'throw') throw new TypeError('wrong type');
  if (action === 'crash') process.exit(1);
  if (action === 'hang') await new Promise(() => {});
  return process.pid;
});`;

it.each([
  ['reject', TIMEOUT_MS, { name: 'HeadroomError', code: 'not_found', message: 'missing file' }],
  ['throw', TIMEOUT_MS, { name: 'TypeError', message: 'wrong type' }],
  ['crash', TIMEOUT_MS, { message: expect.stringContaining('exited') }],
  ['hang', 50, { message: expect.stringContaining('timed out after 50 ms') }],
])('reuses its process, and restarts it after a task fails with "%s"', async (action, timeoutMs, expectedError) => {
  const scriptPath = join(createTempDirectory(), 'task.mjs');
  writeFileSync(scriptPath, SCRIPT);
  const subprocess = new Subprocess(scriptPath);
  onTestFinished(() => subprocess.close());
  const pid = await subprocess.run({}, TIMEOUT_MS);
  expect(await subprocess.run({}, TIMEOUT_MS)).toBe(pid);
  await expect(subprocess.run({ action }, timeoutMs)).rejects.toMatchObject(expectedError);
  expect(await subprocess.run({}, TIMEOUT_MS)).not.toBe(pid);
});
