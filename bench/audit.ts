/**
 * Measures the duration and memory of `audit` and `optimize`: `node bench/audit.ts [MEGABYTES]`, after a build.
 * Writes synthetic Claude Code transcripts into a temporary home directory, and runs the built CLI on them.
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { estimateTokens } from '../src/core/tokens/estimate.ts';
import { generateRandomCall } from '../src/main/demo/samples.ts';
import { CLI_SCRIPT_PATH } from '../src/main/platform/build-info.ts';

const TOTAL_BYTES = Number(process.argv[2] ?? 200) * 1e6;
const TURN_COUNT = 60;
const LONG_TURN_COUNTS = [1, 200, 1000, 2000];
/** Every so many turns the user pauses for longer than the cache's TTL. */
const PAUSE_INTERVAL = 25;
const RESOURCE_USAGE_PRELOAD = `data:text/javascript,import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const cpu = (userCPUTime + systemCPUTime) / 1e6;
    console.log(cpu.toFixed(1), 's of CPU,', process.uptime().toFixed(1), 's in all,', Math.round(maxRSS / 1024), 'MB at the peak');
  });`;

/** Like Claude Code, writes each result twice: as message content and as raw tool output. */
function generateTranscript(session: number, turnCount: number): string {
  const rows: object[] = [{ type: 'user', message: { role: 'user', content: 'Why do payments fail?' } }];
  let [promptTokens, cachedTokens] = [12_000, 0];
  for (let turn = 0; turn < turnCount; turn++) {
    const timestamp = Date.UTC(2026, 0, 1, session, turn + 10 * Math.floor(turn / PAUSE_INTERVAL));
    if (turn % PAUSE_INTERVAL === 0) cachedTokens = 0;
    const id = `${session}_${turn}`;
    const { name, input, result } = generateRandomCall(timestamp);
    const usage = {
      cache_read_input_tokens: cachedTokens,
      cache_creation_input_tokens: promptTokens - cachedTokens,
      output_tokens: 90,
    };
    const content = [{ type: 'tool_use', id, name, input }];
    const resultMessage = { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: result }] };
    rows.push(
      {
        type: 'assistant',
        timestamp,
        message: { id, role: 'assistant', model: 'claude-opus-5-5', content, usage },
      },
      { type: 'user', message: resultMessage, toolUseResult: { stdout: result } },
    );
    cachedTokens = promptTokens;
    promptTokens += 90 + estimateTokens(result);
  }
  return rows.map((row) => JSON.stringify(row)).join('\n');
}

/** Writes transcripts of `turnCount` turns until they have `minBytes`, and prints the resource usage of each command. */
function measureCommands(label: string, commands: string[], turnCount: number, minBytes = 1): void {
  const homeDirectory = mkdtempSync(join(tmpdir(), 'headroom-audit-'));
  try {
    for (let session = 0, writtenChars = 0; writtenChars < minBytes; session++) {
      const text = generateTranscript(session, turnCount);
      writeFileSync(join(homeDirectory, `${session}.jsonl`), text);
      writtenChars += text.length;
    }
    const options = { env: { HOME: homeDirectory, HEADROOM_HOME: homeDirectory }, encoding: 'utf8' } as const;
    for (const command of commands) {
      const args = ['--import', RESOURCE_USAGE_PRELOAD, CLI_SCRIPT_PATH, command, homeDirectory];
      console.log(`${command}, ${label}: ${execFileSync(process.execPath, args, options).trim().split('\n').at(-1)}`);
    }
  } finally {
    rmSync(homeDirectory, { recursive: true });
  }
}

for (const turnCount of LONG_TURN_COUNTS) measureCommands(`a conversation of ${turnCount} turns`, ['audit'], turnCount);
measureCommands(`${TOTAL_BYTES / 1e6} MB`, ['audit', 'optimize'], TURN_COUNT, TOTAL_BYTES);
