// On Windows, each console program that the service starts opens a window, unless libuv is told to hide it.
import { ChildProcess } from 'node:child_process';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { Subprocess } from '../../../src/core/util/subprocess.ts';
import { claudeProfile } from '../../../src/main/agents/profiles/claude/index.ts';
import { chooseWrapMode } from '../../../src/main/agents/wrap-mode.ts';
import { ensureServiceRunning } from '../../../src/main/client/index.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

let nativeSpawn;
// `fork`, `spawn` and `execFile` all end in this method, whose argument goes to libuv.
beforeEach(() => {
  nativeSpawn = vi.spyOn(ChildProcess.prototype, 'spawn');
});
afterEach(() => nativeSpawn.mockRestore());

it.for([
  [
    'a subprocess for images or embeddings',
    (_, script) => {
      const subprocess = new Subprocess(script);
      onTestFinished(() => subprocess.close());
      return subprocess.run({}, 20_000);
    },
  ],
  ['the service', ({ home }, cli) => ensureServiceRunning(home, [], { node: process.execPath, cli })],
  ["the query of an agent's version", (sandbox) => chooseWrapMode(sandbox.createInstallation(), claudeProfile)],
])('%s starts with a hidden console', async ([, startProcess]) => {
  const sandbox = createSandboxHome();
  sandbox.install('claude', 'process.exit()');
  await Promise.allSettled([startProcess(sandbox, `${sandbox.bin}/claude`)]);
  expect(nativeSpawn.mock.calls.map(([options]) => options.windowsHide)).toEqual([true]);
});
