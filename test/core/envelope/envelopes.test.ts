import { describe, expect, it } from 'vitest';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { generateServiceLog } from '../../support/conversations.ts';

const call = createBashCall('kubectl logs shop');

describe("an agent's envelope is preserved verbatim", () => {
  it.each([
    [
      'Claude Code',
      'Exit code 3\n',
      '\n\n<system-reminder>\nMind the plan.\n</system-reminder>\n\n<system-reminder>\nAnd the list.\n</system-reminder>',
    ],
    [
      'Codex',
      'Chunk ID: 750bb2\nWall time: 0.0000 seconds\nProcess exited with code 0\nOriginal token count: 2968\nOutput:\n',
      '',
    ],
    ['Codex in code mode', 'Warning: truncated output (original token count: 30000)\nTotal output lines: 2000\n\n', ''],
    [
      'Gemini CLI',
      'Output too large. Showing first 8,000 and last 32,000 characters. For full output see: /tmp/o\n<untrusted_context>\nOutput: ',
      '\nExit Code: 3\nProcess Group PGID: 67\n</untrusted_context>',
    ],
    ['OpenCode', '...output truncated...\n\nFull output saved to: /tmp/o\n\n', ''],
    ['Copilot CLI', '', '\n<shellId: 1 completed with exit code 0>'],
    [
      'OpenHands',
      '',
      '\n[The command completed with exit code 1.]\n[Current working directory: /app]\n[Command finished with exit code 1]',
    ],
    ['mini-swe-agent', '<returncode>0</returncode>\n<output>\n', '\n</output>'],
  ])('around the output of %s', async (_agent, prefix, suffix) => {
    const { text, kind } = await compressSample(prefix + generateServiceLog() + suffix, { call });
    expect(kind).toBe('log');
    expect([text.slice(0, prefix.length), text.slice(text.length - suffix.length)]).toEqual([prefix, suffix]);
  });

  it.each(['... [20012 characters truncated] ...', '…20168 tokens truncated…', '... [80,742 characters omitted] ...'])(
    'for the truncation notice %s',
    async (notice) => {
      const log = generateServiceLog();
      const { text, isLossy } = await compressSample(log.slice(0, 5000) + notice + log.slice(9000), {
        call,
      });
      expect(isLossy).toBe(true);
      expect(text).toContain(notice);
    },
  );
});

describe("Codex's one line of JSON", () => {
  const createScriptCall = (cmd) => ({
    name: 'exec',
    input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))`,
  });
  const createExecResult = (output) => JSON.stringify({ chunk_id: 'a1', exit_code: 3, output });

  it('is unwrapped, and its output is routed by the command in the script', async () => {
    const { text, kind } = await compressSample(createExecResult(generateServiceLog()), {
      call: createScriptCall('kubectl logs shop'),
    });
    expect(kind).toBe('log');
    expect(text).toMatch(/^\{"chunk_id":"a1","exit_code":3\}\n/);
    expect(text).toContain('ERROR payment 0 failed');
  });

  it('keeps a source file in full', async () => {
    const source = Array.from({ length: 80 }, (_, index) => `\t\t"key${index}": "value",`).join('\n');
    const { text } = await compressSample(createExecResult(source), { call: createScriptCall('cat src/keys.ts') });
    expect(text.endsWith(`unescaped:»\n${source}`)).toBe(true);
  });
});

describe('unusual output', () => {
  it('of several commands has each part compressed by kind, and file content kept exact', async () => {
    const source = Array.from({ length: 40 }, () => '  retry(request);').join('\n');
    const matches = Array.from(
      { length: 40 },
      (_, index) => `src/orders/service/client.ts:${index + 1}:  retry(order${index});`,
    );
    const { text } = await compressSample(`${source}\n${matches.join('\n')}`, {
      call: createBashCall('cat src/a.ts && rg -n retry src'),
    });
    expect(text).toContain(source);
    expect(text.split('client.ts')).toHaveLength(2);
  });

  it.each([
    ['binary noise', Buffer.from(Array.from({ length: 50_000 }, (_, index) => (index * 7919) % 251)).toString()],
    ['one line of 10 MB', 'aB3+/x9Z'.repeat(1_250_000)],
    ['JSON nested 10,000 deep', `${'['.repeat(10_000)}${']'.repeat(10_000)}`],
    ['a lone +++ line', `${'text\n'.repeat(500)}+++\n`],
    ['an emoji on every truncation offset', '🙂'.repeat(30_000)],
  ])('such as %s is never made longer or ill-formed', async (_what, original) => {
    const { text } = await compressSample(original, { call: createBashCall('./tool') });
    expect(text.length).toBeLessThanOrEqual(original.length);
    expect(text.isWellFormed()).toBe(true);
  });
});
