import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import which from 'which';
import { probePort } from '../../../src/main/client/connect.ts';

/** Debian installs the PostgreSQL server programs outside the PATH. */
const DEBIAN_POSTGRES_DIRECTORY = '/usr/lib/postgresql';
const binDirectories = existsSync(DEBIAN_POSTGRES_DIRECTORY)
  ? readdirSync(DEBIAN_POSTGRES_DIRECTORY).map((version) => join(DEBIAN_POSTGRES_DIRECTORY, version, 'bin'))
  : [];
const findExecutable = (name) =>
  which.sync(name, { nothrow: true, path: [process.env.PATH, '/usr/sbin', ...binDirectories].join(delimiter) });

/** CI installs both servers, so a missing one fails the tests there. */
export const areServersMissing = !(findExecutable('initdb') && findExecutable('nginx')) && !process.env.CI;
if (areServersMissing) console.warn('Skipping the team tests: install PostgreSQL and nginx.');

export const PASSWORD = 'synthetic-password';

export async function runQuery(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Starts a temporary cluster on loopback for the tests of one file. */
export function setUpPostgresCluster() {
  let directory;
  let port;
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  const runPostgresCommand = (name, ...args) =>
    execFileSync(findExecutable(name), ['-D', 'data', ...args], { ...user, cwd: directory, stdio: 'pipe' });
  const start = () => runPostgresCommand('pg_ctl', '-l', 'log', '-o', `-h 127.0.0.1 -p ${port} -k '' -F`, 'start');
  const stop = () => runPostgresCommand('pg_ctl', '-m', 'immediate', 'stop');
  const getDatabaseUrl = (database) => `postgres://headroom:${PASSWORD}@127.0.0.1:${port}/${database}`;

  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), 'headroom-postgres-'));
    port = await probePort(0);
    if (user.uid) chownSync(directory, user.uid, user.gid);
    writeFileSync(join(directory, 'password'), PASSWORD);
    runPostgresCommand(
      'initdb',
      '-U',
      'headroom',
      '--pwfile=password',
      '-A',
      'scram-sha-256',
      '-E',
      'UTF8',
      '--no-locale',
      '--no-sync',
    );
    start();
  });
  afterAll(() => {
    stop();
    rmSync(directory, { recursive: true, force: true });
  });

  /** Creates an empty database and returns its URL. */
  async function createDatabase() {
    const name = randomUUID();
    await runQuery(getDatabaseUrl('postgres'), `CREATE DATABASE "${name}"`);
    return getDatabaseUrl(name);
  }
  return { createDatabase, start, stop };
}

/** Starts nginx with the packaged configuration in front of `replicas`. It stops when the test ends. */
export async function startNginx(replicas) {
  const directory = mkdtempSync(join(tmpdir(), 'headroom-nginx-'));
  chmodSync(directory, 0o755);
  const address = `127.0.0.1:${await probePort(0)}`;
  const siteConfig = readFileSync('packaging/gateway/nginx.conf', 'utf8')
    .replace('server headroom:8787;', replicas.map(({ url }) => `server ${new URL(url).host};`).join(''))
    .replace('listen 8080', `listen ${address}`);
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(directory, 'nginx.conf'),
    `daemon off; pid pid; events {} http { ${paths.join('')} ${siteConfig} }`,
  );
  const child = spawn(findExecutable('nginx'), ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: 'inherit',
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
    rmSync(directory, { recursive: true, force: true });
  });
  await expect.poll(async () => (await fetch(`http://${address}/readyz`)).status).toBe(200);
  return `http://${address}`;
}
