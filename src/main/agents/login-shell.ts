import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';

const SHELL_TIMEOUT_MS = 5000;
/** Separates the `env` output from anything that the shell's startup files print. */
const OUTPUT_DELIMITER = 'headroom-variables';

/**
 * Returns `env` plus the variables that the shell's startup files set. The app and a service started at login lack
 * those, and one of them may be the URL of the gateway that the user's API key belongs to.
 */
export async function readLoginShellEnvironment(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  if (!env.SHELL || process.platform === 'win32') return env;
  // Detached, because an interactive shell would otherwise take control of the service's terminal.
  const shell = spawn(env.SHELL, ['-i', '-l', '-c', `echo ${OUTPUT_DELIMITER}; env -0`], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: SHELL_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  // A background process started by the startup files would keep the pipe open.
  const scheduleStdoutEnd = (): void => void setTimeout(() => shell.stdout.push(null), 100).unref();
  shell.on('error', scheduleStdoutEnd).on('exit', scheduleStdoutEnd);
  const [, output = ''] = (await text(shell.stdout)).split(`${OUTPUT_DELIMITER}\n`);
  const pairs = output.split('\0').flatMap((entry) => {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(entry) ?? [];
    return name ? [[name, value]] : [];
  });
  const shellEnv: NodeJS.ProcessEnv = Object.fromEntries(pairs);
  // An app started from the desktop has only the system's directories in its PATH.
  const directories = [shellEnv.PATH, env.PATH].flatMap((path) => (path ? path.split(':') : []));
  return { ...shellEnv, ...env, PATH: [...new Set(directories)].join(':') };
}
