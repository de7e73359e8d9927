import { once } from 'node:events';
import { expect, it } from 'vitest';
import { runHeadroom, spawnProxy } from '../../support/cli.ts';
import { createTempDataPaths } from '../../support/service.ts';

it('adds, lists and revokes tokens, which a gateway enforces until SIGTERM', async () => {
  const home = createTempDataPaths();
  const runTeamCommand = (...args) => runHeadroom(home, ['team', ...args]);
  const token = runTeamCommand('add', 'Ada', '--budget', '$12.50').stdout.trim();
  const revokedToken = JSON.parse(runTeamCommand('add', 'bob', '--json').stdout).token;
  runTeamCommand('budget', 'bob', '3', '--per', 'day');
  runTeamCommand('revoke', 'bob');
  expect(runTeamCommand('list').stdout).toBe(
    'ada  tenant   $0.00 of $12.50 this month\nbob  revoked  $0.00 of $3.00 today\n',
  );
  expect(runTeamCommand('add', 'ada')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('is taken'),
  });

  const { url, child } = await spawnProxy(home, ['--team', '--drain', '0']);
  const fetchStatus = async (memberToken) => (await fetch(`${url}/t/${memberToken}/stats`)).status;
  expect([await fetchStatus(token), await fetchStatus(revokedToken)]).toEqual([200, 401]);
  child.kill('SIGTERM');
  if (process.platform !== 'win32') expect(await once(child, 'exit')).toEqual([0, null]);
});

it.each([
  ['team add ../up', {}, 'Invalid member name'],
  ['team add ada --budget lots', {}, 'Expected dollars', 2],
  ['team revoke nobody', {}, 'No member is named nobody'],
  ['proxy --port 0 --host 127.0.0.2', {}, 'needs a token first'],
  ['proxy --port 0', { HEADROOM_HOST: '127.0.0.2' }, 'needs a token first'],
  ['proxy --port 0', { HEADROOM_STORE: 'postgres://me:sec/ret@127.0.0.1/db' }, 'must be a URL like'],
])('rejects `%s` with the environment %j in one line', (line, env, expectedMessage, expectedStatus = 1) => {
  const { status, stderr } = runHeadroom(createTempDataPaths(), line.split(' '), { env });
  expect([status, stderr]).toEqual([expectedStatus, expect.stringContaining(expectedMessage)]);
  expect(stderr).not.toMatch(/sec\/ret|\n +at /);
});
