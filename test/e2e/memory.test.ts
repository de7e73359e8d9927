import { expect, it } from 'vitest';
import { SettingsFile } from '../../src/main/settings/index.ts';
import { runHeadroom } from '../support/cli.ts';
import { callMcpTool, connectMcpClient } from '../support/mcp.ts';
import { createTempDataPaths, createTempDirectory } from '../support/service.ts';

/** Maps each fact to a query that shares no word with it. */
const FACTS = {
  'Customers pay through Stripe': 'which billing provider handles payments?',
  'The Postgres data is backed up every night': 'how often are database snapshots taken?',
  'Passwords are hashed with argon2': 'how do we protect login credentials?',
  'Uploaded photos are kept in an S3 bucket': 'where do user images get stored?',
  'The interface is translated into German and French': 'which languages does the app support?',
};

it('with the sentence model, another agent finds a fact by a paraphrase, and another project does not', async () => {
  const [home, cwd] = [createTempDataPaths(), createTempDirectory()];
  new SettingsFile(home).set('memory', true);
  const [claude, codex, otherProjectClient] = await Promise.all([
    connectMcpClient(home, { name: 'claude-code', cwd }),
    connectMcpClient(home, { name: 'codex-mcp-client', cwd }),
    connectMcpClient(home, { cwd: createTempDirectory() }),
  ]);
  const searchMemory = (client, query) => callMcpTool(client, 'memory_search', { query, limit: 1 });
  const saveMemory = (content, scope) => callMcpTool(claude, 'memory_save', { content, scope });
  for (const content of Object.keys(FACTS)) await saveMemory(content);
  for (const paraphrase of Object.values(FACTS))
    expect(await searchMemory(codex, paraphrase)).toBe('No memories found.');

  expect(
    runHeadroom(home, ['models', 'install'], { env: { ...process.env, HEADROOM_HOME: home.directory } }).status,
  ).toBe(0);
  await callMcpTool(otherProjectClient, 'memory_save', { content: 'Lunch is at noon' });
  for (const [fact, paraphrase] of Object.entries(FACTS)) {
    expect(await searchMemory(codex, paraphrase)).toContain(fact);
    expect(await searchMemory(otherProjectClient, paraphrase)).toBe('No memories found.');
  }

  await saveMemory('My dog is a poodle', 'agent');
  expect(await searchMemory(claude, 'pet breed')).toContain('poodle');
  expect(await searchMemory(codex, 'pet breed')).toBe('No memories found.');

  expect(await saveMemory('Passwords get hashed using argon2')).toContain(
    'in place of "Passwords are hashed with argon2"',
  );
  expect(await saveMemory('Passwords are not hashed with argon2')).toContain(
    'Similar, and perhaps out of date now:\n#3',
  );
  await callMcpTool(claude, 'memory_delete', { memory_id: 1 });
  expect(await searchMemory(codex, FACTS['Customers pay through Stripe'])).not.toContain('Stripe');
});
