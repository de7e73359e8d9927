import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { resolveProjectRoot } from '../../../src/core/memory/projects.ts';
import { SettingsFile } from '../../../src/main/settings/index.ts';
import { runHeadroom } from '../../support/cli.ts';
import { callMcpTool, connectMcpClient } from '../../support/mcp.ts';
import { callServiceUrl, createTempDataPaths, createTempDirectory, startProxy } from '../../support/service.ts';

const fact = 'Releases are signed with the hardware key';

function createHomeWithMemory() {
  const home = createTempDataPaths();
  new SettingsFile(home).set('memory', true);
  return home;
}

const createMemoryCli =
  (home, project) =>
  (...args) =>
    runHeadroom(home, ['memory', ...args, '--project', project]);

it('resolves subdirectories and worktrees to one project, and rejects the home directory', () => {
  const [repository, worktree] = [createTempDirectory(), join(createTempDirectory(), 'tree')];
  const runGit = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: repository,
      stdio: 'ignore',
    });
  runGit('init');
  runGit('commit', '--allow-empty', '-m', 'Start');
  runGit('worktree', 'add', worktree);
  mkdirSync(join(repository, 'src'));
  for (const directory of [join(repository, 'src'), worktree])
    expect(resolveProjectRoot(directory)).toBe(realpathSync(repository));
  expect(() => resolveProjectRoot(homedir())).toThrow('--project');
});

it('shares a memory between agents of one project, and never across projects', async () => {
  const [home, cwd] = [createHomeWithMemory(), createTempDirectory()];
  const [claude, codex, otherProjectClient] = await Promise.all([
    connectMcpClient(home, { name: 'claude-code', cwd }),
    connectMcpClient(home, { name: 'codex-mcp-client', cwd }),
    connectMcpClient(home, { name: 'claude-code', cwd: createTempDirectory() }),
  ]);
  await callMcpTool(claude, 'memory_save', { content: fact });
  await callMcpTool(claude, 'memory_save', { content: 'Sign my own notes', scope: 'agent' });
  expect(await callMcpTool(codex, 'memory_search', { query: 'signing a release' })).toMatch(
    new RegExp(`^#1 ${fact} \\(claude, [\\d-]+\\)$`),
  );
  expect(await callMcpTool(otherProjectClient, 'memory_search', { query: fact })).toBe('No memories found.');
  expect(await callMcpTool(otherProjectClient, 'memory_delete', { memory_id: 1 })).toContain('no memory 1');

  await callMcpTool(codex, 'memory_update', { memory_id: 1, new_content: 'CI signs releases' });
  expect(await callMcpTool(claude, 'memory_list', {})).toContain('#1 CI signs releases (codex');
  await callMcpTool(claude, 'memory_delete', { memory_id: 1 });
  expect(await callMcpTool(codex, 'memory_list', {})).toBe('No memories found.');

  const createTurnMetadata = (turn_id) => ({ 'x-codex-turn-metadata': { session_id: 's', turn_id } });
  await callMcpTool(codex, 'memory_save', { content: 'Scratch', scope: 'turn' }, createTurnMetadata('1'));
  expect(await callMcpTool(codex, 'memory_list', {}, createTurnMetadata('1'))).toContain('Scratch');
  expect(await callMcpTool(codex, 'memory_list', {}, createTurnMetadata('2'))).not.toContain('Scratch');
});

it('disables the tools immediately when memory is turned off, and undeclares them for new connections only', async () => {
  const home = createHomeWithMemory();
  const listMemoryTools = async (client) =>
    (await client.listTools()).tools.filter(({ name }) => name.startsWith('memory'));
  const running = await connectMcpClient(home, { cwd: createTempDirectory() });
  new SettingsFile(home).set('memory', false);
  expect(await listMemoryTools(running)).toHaveLength(5);
  expect(await callMcpTool(running, 'memory_save', { content: fact })).toContain('switched memory off');
  expect(await listMemoryTools(await connectMcpClient(home))).toEqual([]);
});

it('runs the commands with memory turned off, and leaves no trace of a deleted memory on disk', () => {
  const home = createTempDataPaths();
  const runMemoryCommand = createMemoryCli(home, createTempDirectory());
  expect(runMemoryCommand('list', '--json').stdout).toBe('[]\n');
  expect(existsSync(home.memory)).toBe(false);
  expect(runMemoryCommand('add', 'Ask', 'Zebulon', 'about', 'keys').stdout).toBe('Saved as #1.\n');
  runMemoryCommand('edit', '1', fact);
  expect(runMemoryCommand('search', 'signing').stdout).toContain(fact);
  expect(runMemoryCommand('show', '#1').stdout).toContain('"Ask Zebulon about keys"');
  expect(runMemoryCommand('delete', '1').stdout).toBe('Deleted 1 memory.\n');
  const bytes = readdirSync(home.memory).map((name) => readFileSync(join(home.memory, name), 'latin1'));
  expect(bytes.join()).not.toMatch(/zebulon|hardware/i);
});

it('names the fact that a save replaces, to an agent and on the command line', async () => {
  const [home, cwd] = [createHomeWithMemory(), createTempDirectory()];
  const runMemoryCommand = createMemoryCli(home, cwd);
  const client = await connectMcpClient(home, { cwd });
  runMemoryCommand('add', 'We install with yarn', '--topic', 'packages');
  expect(await callMcpTool(client, 'memory_save', { content: 'We install with pnpm', topic: 'packages' })).toContain(
    'in place of "We install with yarn"',
  );
  expect(runMemoryCommand('add', 'We install with npm', '--topic', 'packages').stdout).toContain(
    'in place of "We install with pnpm"',
  );
});

it('imports an export into another project, and reports the line of an invalid import', () => {
  const [home, project] = [createTempDataPaths(), createTempDirectory()];
  const [first, second] = [createMemoryCli(home, createTempDirectory()), createMemoryCli(home, project)];
  const file = join(project, 'facts.jsonl');
  first('add', fact);
  first('export', file);
  const input = `${readFileSync(file)}oops`;
  expect(runHeadroom(home, ['memory', 'import', '-', '--project', project], { input })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Line 2'),
  });
  expect(second('import', file).stdout).toBe('Imported 1 memory.\n');
});

it('lists, updates and deletes through the control routes, which require the token', async () => {
  const { home, url } = await startProxy();
  createMemoryCli(home, createTempDirectory())('add', fact);
  const callMemoryRoute = (path, ...rest) => callServiceUrl(home, `${url}/control/memory${path}`, ...rest);
  expect((await fetch(`${url}/control/memory`)).status).toBe(401);
  const { projects, byMeaning } = await callMemoryRoute('');
  expect({ projects, byMeaning }).toMatchObject({ projects: [{ count: 1 }], byMeaning: false });

  const project = `/${projects[0].id}`;
  await callMemoryRoute(project, 'POST', { content: 'Docs are built nightly' });
  await callMemoryRoute(`${project}/2`, 'PATCH', { topic: 'manual' });
  expect(await callMemoryRoute(`${project}?limit=1`)).toMatchObject({
    memories: [{ id: 2, topic: 'manual' }],
    next: 2,
  });
  expect(await callMemoryRoute(`${project}?query=key`)).toMatchObject({ memories: [{ id: 1 }] });
  await callMemoryRoute(`${project}/1`, 'DELETE');
  await expect(callMemoryRoute(`${project}/1`)).rejects.toThrow('no memory 1');
  await expect(callMemoryRoute(project, 'POST', { content: '' })).rejects.toThrow('cannot be empty');
  await expect(callMemoryRoute('/unknown')).rejects.toThrow('No project');
});
