import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createLogStep, REQUEST_FORMATS, sendSteps } from '../../../support/conversations.ts';
import { createSandboxHome } from '../../../support/sandbox.ts';
import { startProxy } from '../../../support/service.ts';

const readJsonLines = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

it('logs requests only if enabled, without keys, query strings or content', async () => {
  const proxy = await startProxy();
  await sendSteps(proxy, []);
  await expect.poll(() => proxy.tenantContext.inFlightCount).toBe(0);
  expect(existsSync(proxy.home.jsonLog)).toBe(false);
  proxy.settings.set('log.requests', true);
  const body = REQUEST_FORMATS.anthropic.request([createLogStep(1)], { question: 'Where is the canary?' });
  await proxy.forwardRequest('/v1/messages?key=canary', body, { 'x-api-key': 'sk-ant-canary' });
  await proxy.close();
  expect(readJsonLines(proxy.home.jsonLog)).toMatchObject([
    { event: 'request', path: '/v1/messages', status: 200, shortened: 1 },
  ]);
  expect(readFileSync(proxy.home.jsonLog, 'utf8')).not.toMatch(/canary|payment|kubectl/);
});

it('logs an internal error without its message, which may quote request text', async () => {
  const { tenantContext, home } = await startProxy();
  tenantContext.healthIssues.report('rewrite-failed', new SyntaxError('"canary" is not valid JSON'));
  expect(readJsonLines(home.jsonLog)).toEqual([
    {
      time: expect.any(String),
      level: 'warn',
      event: 'problem',
      consequence: 'A request was forwarded unchanged',
      cause: 'SyntaxError',
    },
  ]);
});

it("a detached service's output survives a restart, and rotates while it runs", async () => {
  const sandbox = createSandboxHome();
  const { log, directory } = sandbox.home;
  sandbox.write({ 'settings.json': { port: 0 }, 'service.log': 'Why it crashed\n' }, directory);
  await sandbox.runCli(['dashboard', '--no-open']);
  expect(readFileSync(log, 'utf8')).toMatch(/^Why it crashed\nHeadroom is listening/);

  appendFileSync(log, 'headroom: an earlier problem\n'.repeat(40_000));
  sandbox.write({ 'settings.json': { level: 'unknown' } }, directory);
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 10_000 }).toBe('');
  expect(readFileSync(`${log}.1`, 'utf8')).toMatch(/^Why it crashed/);
  sandbox.write({ 'settings.json': '{ broken' }, directory);
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 10_000 }).toMatch(/^headroom: .*not valid JSON/);
});

it('rotates, and keeps the latest lines in order', async () => {
  const proxy = await startProxy({ overrides: { log: { requests: true, maxMegabytes: 1 / 1024, files: 3 } } });
  const paths = Array.from({ length: 40 }, (_, index) => `/v1/files/${index}`);
  for (const path of paths) await proxy.forwardRequest(path, {});
  await proxy.close();
  const names = readdirSync(proxy.home.directory)
    .filter((name) => name.startsWith('log.jsonl'))
    .sort();
  expect(names).toEqual(['log.jsonl', 'log.jsonl.1', 'log.jsonl.2']);
  const files = names.reverse().map((name) => join(proxy.home.directory, name));
  for (const file of files) expect(readFileSync(file).length).toBeLessThanOrEqual(1024);
  const loggedPaths = files.flatMap(readJsonLines).map(({ path }) => path);
  expect(loggedPaths).toEqual(paths.slice(-loggedPaths.length));
});
