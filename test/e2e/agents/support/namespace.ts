import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import which from 'which';

/** Runs in the namespace and forwards the mock provider's port to a Unix socket, the only route out. */
const PORT_FORWARDER_SOURCE = `
const { connect, createServer } = require('node:net');
const [port, file] = process.argv.slice(1);
createServer((inner) => {
  const outer = connect(file);
  for (const [from, to] of [[inner, outer], [outer, inner]]) from.on('error', () => to.destroy()).pipe(to);
}).listen(Number(port), '127.0.0.1', () => console.log('open'));
process.stdin.on('end', process.exit).resume();`;

const SETUP_SCRIPT = `ip link set lo up
for directory in /etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode /etc/github-copilot; do
  [ ! -d $directory ] || mount -t tmpfs none $directory
done
exec "$@"`;

/** As root on Linux, runs the commands of `sandbox` in a loopback-only namespace. Its processes end with the test. */
export async function isolateInNamespace(sandbox, provider) {
  if (process.platform !== 'linux' || process.getuid() !== 0) return;
  const socketPath = join(sandbox.root, 'provider.sock');
  const socketServer = createServer((socket) => provider.server.emit('connection', socket));
  await once(socketServer.listen(socketPath), 'listening');

  const namespaces = ['--net', '--pid', '--mount'];
  const innerCommand = [
    'sh',
    '-ec',
    SETUP_SCRIPT,
    '-',
    process.execPath,
    '-e',
    PORT_FORWARDER_SOURCE,
    new URL(provider.url).port,
    socketPath,
  ];
  const unshareProcess = spawn('unshare', [...namespaces, '--fork', '--kill-child', '--mount-proc', ...innerCommand], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(unshareProcess, 'exit');
  onTestFinished(async () => {
    unshareProcess.stdin.end();
    await exited;
    socketServer.close();
    // The service's PID was valid only inside the namespace.
    sandbox.readDiscoveryFile = () => undefined;
  });
  const failed = exited.then(() =>
    Promise.reject(new Error('Cannot create a network namespace. `unshare` and `ip` must be installed.')),
  );
  await Promise.race([once(unshareProcess.stdout, 'data'), failed]);
  const initPid = readFileSync(`/proc/${unshareProcess.pid}/task/${unshareProcess.pid}/children`, 'utf8').trim();
  sandbox.prefix = [which.sync('nsenter'), '--target', initPid, ...namespaces, `--wdns=${sandbox.cwd}`];
}
