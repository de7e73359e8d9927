import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { openInBrowser } from '../platform/browser.ts';
import { resolveDistPath } from '../platform/build-info.ts';

const flags = new Command('npm run demo --')
  .description('Sends synthetic traffic through the real proxy to a local mock provider.')
  .option('--once', 'print one example and exit (the default without a terminal)')
  .option('--live', 'start the dashboard even without a terminal')
  .option('--no-open', "only print the dashboard's URL")
  .parse()
  .opts<{ once?: boolean; live?: boolean; open: boolean }>();
const isLive = !flags.once && (flags.live || process.stdout.isTTY);

// The child process gets a temporary home directory and none of the user's environment variables, so a toggle on the
// Agents page cannot modify real agent settings.
const demoDirectory = mkdtempSync(join(tmpdir(), 'headroom-demo-'));
const { PATH, PATHEXT, SystemRoot, TZ } = process.env;
const homeVariables = {
  HOME: demoDirectory,
  USERPROFILE: demoDirectory,
  APPDATA: demoDirectory,
  LOCALAPPDATA: demoDirectory,
};
const child = fork(resolveDistPath('main/demo-stage.js'), isLive ? ['live'] : [], {
  env: { PATH, PATHEXT, SystemRoot, TZ, ...homeVariables, HEADROOM_HOME: join(demoDirectory, 'data') },
});

if (flags.open) child.on('message', (url: string) => openInBrowser(url));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill());

const [exitCode] = await once(child, 'exit');
rmSync(demoDirectory, { recursive: true, force: true, maxRetries: 5 });
// Exit explicitly, because the browser process may keep the event loop alive.
process.exit(exitCode ?? 0);
