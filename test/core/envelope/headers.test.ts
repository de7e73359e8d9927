import { describe, expect, it } from 'vitest';
import { processEntries } from '../../../src/core/library/process-entries.ts';
import { generateServiceLog } from '../../support/conversations.ts';

async function sendResult(name, input, text, policy = {}) {
  const entries = [
    { type: 'call', id: 'call_1', name, input },
    { type: 'result', callId: 'call_1', text, path: [] },
  ];
  const defaults = { level: 'balanced', retrievable: true, allowBackReferences: true };
  const [, { record, original }] = await processEntries(entries, { ...defaults, ...policy });
  if (record.text !== undefined) expect(original.text).toBe(text);
  return record.text ?? text;
}

const createHeader = (seconds = '0.0000', status = 'Process exited with code 0') =>
  `Chunk ID: 750bb2\nWall time: ${seconds} seconds\n${status}\nOriginal token count: 2968\nOutput:\n`;
const sendCommandResult = (text, cmd = 'git status', policy = {}) => sendResult('exec_command', { cmd }, text, policy);

describe("Codex's header", () => {
  it.each([
    ['a fast command', createHeader(), 'Exit code: 0\nOutput:\n'],
    [
      'a slow failure',
      createHeader('9.7055', 'Process exited with code 2'),
      'Wall time: 9.7 seconds\nExit code: 2\nOutput:\n',
    ],
    [
      'a running process',
      createHeader('0.0100', 'Process running with session ID 11712'),
      'Wall time: 0 seconds\nProcess running with session ID 11712\nOutput:\n',
    ],
  ])('of %s keeps the status', async (_what, header, expected) => {
    expect(await sendCommandResult(`${header}clean\n`)).toBe(`${expected}clean\n`);
  });

  it('keeps the size of truncated output', async () => {
    expect(await sendCommandResult(`${createHeader()}a…2900 tokens truncated…z`)).toBe(
      'Exit code: 0\nOriginal token count: 2968\nOutput:\na…2900 tokens truncated…z',
    );
  });

  it("loses the echo of the call's own command, and keeps that of any other", async () => {
    const echo = `Command: /bin/zsh -lc 'rg -n "a b" -g '"'*.go'"\n`;
    const result = `${echo + createHeader()}none`;
    expect(await sendCommandResult(result, `rg -n "a b" -g '*.go'`)).toBe('Exit code: 0\nOutput:\nnone');
    expect(await sendResult('write_stdin', { session_id: 7 }, result)).toBe(`${echo}Exit code: 0\nOutput:\nnone`);
  });

  it('is shortened above compressed output, but not a second time within it', async () => {
    const text = await sendCommandResult(createHeader() + createHeader() + generateServiceLog(), 'kubectl logs shop');
    expect(text.startsWith(`Exit code: 0\nOutput:\n${createHeader()}`)).toBe(true);
    expect(text).toContain('headroom_retrieve');
  });

  it('is shortened in the JSON of code mode', async () => {
    const fields = { chunk_id: 'a1', wall_time_seconds: 1.2345, exit_code: 3, original_token_count: 1 };
    const sendOutput = (output) =>
      sendResult(
        'exec',
        'text(await tools.exec_command({cmd:"kubectl logs a"}))',
        JSON.stringify({ ...fields, output }),
      );
    expect(await sendOutput('no')).toBe('{"wall_time_seconds":1.2,"exit_code":3,"output":"no"}');
    expect(await sendOutput(generateServiceLog())).toMatch(/^\{"wall_time_seconds":1\.2,"exit_code":3\}\n«/);
  });

  it('is removed from a successful patch only', async () => {
    const output = 'Success. Updated the following files:\nM src/a.ts\n';
    const sendPatchResult = (text) => sendResult('apply_patch', '*** Begin Patch', text);
    const serialize = (exit_code) => JSON.stringify({ output, metadata: { exit_code, duration_seconds: 0.1 } });
    expect(await sendPatchResult(`Exit code: 0\nWall time: 0.1 seconds\nOutput:\n${output}`)).toBe(output);
    expect(await sendPatchResult(serialize(0))).toBe(output);
    expect(await sendPatchResult(serialize(1))).toBe(serialize(1));
  });

  it('is unchanged in a file that another tool prints, and while compression is paused', async () => {
    const text = `${createHeader()}clean`;
    expect(await sendResult('Bash', { command: 'cat fixture.txt' }, text)).toBe(text);
    expect(await sendCommandResult(text, 'git status', { paused: true })).toBe(text);
  });
});

it.each([
  ['Edit', 'The file /app/a.ts has been updated successfully.', 'The file has been updated successfully.'],
  ['Write', 'File created successfully at: /app/a.ts', 'File created successfully'],
  ['Write', 'File created successfully at: /app/a.tsx', 'File created successfully at: /app/a.tsx'],
  ['Edit', 'The file /app/b.ts has been updated.', 'The file /app/b.ts has been updated.'],
])("Claude Code's %s result %j loses only the path of its call", async (name, text, expected) => {
  expect(await sendResult(name, { file_path: '/app/a.ts' }, text)).toBe(expected);
});
