import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../src/main/platform/build-info.ts';

export const createCliEnvironment = (home, overrides = {}) => ({
  PATH: process.env.PATH,
  HOME: home.directory,
  HEADROOM_HOME: home.directory,
  ...overrides,
});

/** Runs the built CLI and waits for it to exit. */
export const runHeadroom = (home, args, { input, env } = {}) =>
  spawnSync(process.execPath, [CLI_SCRIPT_PATH, ...args], {
    env: createCliEnvironment(home, env),
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });

/** Starts the built service in a subprocess that is killed when the test ends. */
export async function spawnProxy(home, args, env, { maxFileBytes } = {}) {
  // Writes beyond `maxFileBytes` fail as they do on a full disk.
  const ulimitPrefix = maxFileBytes ? ['sh', '-c', `ulimit -f ${maxFileBytes >> 9} && exec "$@"`, 'sh'] : [];
  const [program, ...rest] = [...ulimitPrefix, process.execPath, CLI_SCRIPT_PATH, 'proxy', '--port', '0', ...args];
  const child = spawn(program, rest, { env: createCliEnvironment(home, env) });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL') && exited;
  onTestFinished(kill);
  const [startupOutput] = await once(child.stdout, 'data');
  return { url: /http:[^\s"]+/.exec(startupOutput)[0], child, kill };
}
