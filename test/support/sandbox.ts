import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../src/main/platform/build-info.ts';
import { resolveDataPaths } from '../../src/main/platform/data-paths.ts';
import { createTempDirectory } from './service.ts';

/** Creates a temporary user environment: an empty home, a project directory, a PATH and a data directory. */
export function createSandboxHome() {
  const root = createTempDirectory();
  const [userHome, bin, tmp, cwd] = ['home', 'bin', 'tmp', '项目 one'].map((name) => join(root, name));
  for (const directory of [userHome, bin, tmp, cwd]) mkdirSync(directory);
  const env = {
    HOME: userHome,
    TMPDIR: tmp,
    PATH: bin,
    HEADROOM_HOME: join(root, 'data'),
    CLAUDE_CODE_MANAGED_SETTINGS_PATH: join(root, 'managed'),
  };
  const home = resolveDataPaths(env);
  const resolvePath = (name) => join(userHome, name);

  function write(files, directory = userHome, mode = 0o644) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(
        join(directory, name),
        typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`,
        { mode },
      );
    }
  }

  const children = [];
  const sandbox = {
    root,
    userHome,
    cwd,
    bin,
    env,
    home,
    resolvePath,
    write,
    read: (name) => readFileSync(resolvePath(name), 'utf8'),
    /** Arguments prepended to every command, such as `nsenter` and its options. */
    prefix: [],
    /** Returns the `Installation` for calls in this process. */
    createInstallation: (overrides = {}) => ({
      paths: home,
      url: 'http://127.0.0.1:8787',
      cwd,
      platform: 'linux',
      ...overrides,
      env: { ...env, ...overrides.env },
    }),
    /** Returns the text of every file in the user's home, by relative path. */
    readAllFiles: () =>
      Object.fromEntries(
        readdirSync(userHome, { recursive: true })
          .filter((name) => statSync(resolvePath(name)).isFile())
          .map((name) => [name, sandbox.read(name)]),
      ),
    /** Installs a Node script as an executable on the PATH. */
    install: (name, source) => write({ [name]: `#!${process.execPath}\n${source}` }, bin, 0o755),
    start(commandLine, overrides = {}) {
      const [command, ...args] = [...sandbox.prefix, ...commandLine];
      const child = spawn(command, args, { cwd, env: { ...env, ...overrides }, stdio: ['ignore', 'pipe', 'pipe'] });
      children.push(child);
      const completion = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
      return { child, result: completion.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
    },
    run: (commandLine, overrides) => sandbox.start(commandLine, overrides).result,
    runCli: (args, overrides) => sandbox.run([process.execPath, CLI_SCRIPT_PATH, ...args], overrides),
    readDiscoveryFile: () =>
      existsSync(home.discoveryFile) ? JSON.parse(readFileSync(home.discoveryFile, 'utf8')) : undefined,
    /** Kills the service that a command started, to simulate a crash or a reboot. */
    async killService() {
      const { pid } = sandbox.readDiscoveryFile() ?? {};
      if (pid) await sandbox.run([process.execPath, '-e', `process.kill(${pid}, 'SIGKILL')`]);
      rmSync(home.discoveryFile, { force: true });
    },
  };
  onTestFinished(async () => {
    for (const child of children) child.kill('SIGKILL');
    await sandbox.killService();
  });
  return sandbox;
}
