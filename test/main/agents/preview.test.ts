import { expect, test } from 'vitest';
import { buildRedactedDiff } from '../../../src/main/agents/config-edits/preview.ts';

test('a last line without a newline is not shown as changed', () => {
  const before = 'MODEL=fast\nDATABASE=postgres://me:hush@db/shop';
  expect(buildRedactedDiff(before, `${before}\nBASE_URL=http://127.0.0.1:8787`)).toEqual([
    '+BASE_URL=http://127.0.0.1:8787',
  ]);
});

test.each([
  'DATABASE=postgres://me:hush@db/shop',
  'export DB_PASS="two hush words"',
  '{"env":{"ANTHROPIC_AUTH_TOKEN":"hush","HEADERS":"Authorization: Bearer hush"}}',
  '{"args":["serve","--api-key","hush"]}',
  '{"env":{"WORK":"a1b2c3hushd4e5f6a7b8c9d0e1f2"}}',
  "servers = { docs = { env = { password = 'hush' } } }",
  'models: [{ name: work, apiKey: hush }]',
])('masks the secret in %s', (line) => {
  const diff = buildRedactedDiff(`${line}\n`, `${line} # edited\n`);
  expect(diff.map((changedLine) => [changedLine.includes('***'), changedLine.includes('hush')])).toEqual([
    [true, false],
    [true, false],
  ]);
});

test.each([
  '{"model":"claude-sonnet-4-5-20250929","theme":"dark","env":{"MAX_THINKING_TOKENS":"9000"}}',
  '{"args":["mcp","serve","--home","/home/me/.local/share/headroom-ts"]}',
  'api_key_env_var = "MISTRAL_API_KEY"',
  'base_url = "http://127.0.0.1:8787/u/gateway-example-7ba7f8/v1"',
])('shows %s as it is', (line) => {
  expect(buildRedactedDiff(`${line}\n`, `${line} # edited\n`)).toEqual([`-${line}`, `+${line} # edited`]);
});
