import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { loadTokenCounter } from '../../src/core/tokens/count.ts';

const countTokens = await loadTokenCounter();
const START_TIMESTAMP = Date.UTC(2026, 11, 1, 9);
const SYSTEM_TOKEN_COUNT = 12_000;
const CACHE_TTL_MS = 5 * 60_000;

/** Returns the requests for `{name, input, result, failed, pauseMs}` steps, with usage from a simulated prompt cache. */
function simulateRequests(steps, { id = 'one', at: timestamp = START_TIMESTAMP }) {
  let [promptTokens, cachedTokens] = [SYSTEM_TOKEN_COUNT, 0];
  return [...steps, undefined].map((step, index) => {
    const pauseMs = step?.pauseMs ?? 10_000;
    timestamp += pauseMs;
    const read = pauseMs > CACHE_TTL_MS ? 0 : cachedTokens;
    const request = {
      id: `${id}_${index}`,
      at: timestamp,
      time: new Date(timestamp).toISOString(),
      step,
      read,
      fresh: promptTokens - read,
    };
    cachedTokens = promptTokens;
    promptTokens += 20 + countTokens(step?.billedAs ?? step?.result ?? '');
    return request;
  });
}

export function writeJsonLines(path, rows, newline = '\n') {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row)) + newline).join(''));
  return path;
}

export function createClaudeRows(steps, { cwd = '/work/shop', model = 'claude-sonnet-4-6', tools, ...session } = {}) {
  const rows = [
    { type: 'queue-operation' },
    ...(tools ? [{ type: 'api-request-shape', shape: { tools } }] : []),
    { type: 'user', message: { role: 'user', content: 'Why did it fail?' } },
  ];
  for (const { id, time, step, read, fresh } of simulateRequests(steps, session)) {
    const createAssistantRow = (block, output_tokens) => {
      const usage = {
        input_tokens: 0,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: fresh,
        output_tokens,
      };
      return { type: 'assistant', timestamp: time, message: { id, role: 'assistant', model, content: [block], usage } };
    };
    rows.push(createAssistantRow({ type: 'text', text: 'On it.' }, step ? 1 : 20));
    if (!step) break;
    const result = { type: 'tool_result', tool_use_id: `call_${id}`, content: step.result, is_error: step.failed };
    rows.push(createAssistantRow({ type: 'tool_use', id: `call_${id}`, name: step.name, input: step.input }, 20), {
      type: 'user',
      message: { role: 'user', content: [result] },
    });
  }
  return rows.map((row, index) => ({ cwd, uuid: `row${index}`, parentUuid: `row${index - 1}`, ...row }));
}

export function createCodexRows(steps, { cwd = '/work/shop', model = 'gpt-5.4', ...session } = {}) {
  const rows = [
    { type: 'session_meta', payload: { cwd } },
    { type: 'turn_context', payload: { model } },
    { type: 'response_item', payload: { type: 'message', role: 'user', content: 'Why did it fail?' } },
  ];
  for (const { id, time: timestamp, step, read, fresh } of simulateRequests(steps, session)) {
    const call_id = `call_${id}`;
    const items = step
      ? [
          { type: 'function_call', call_id, name: step.name, arguments: JSON.stringify(step.input) },
          { type: 'function_call_output', call_id, output: step.result },
        ]
      : [{ type: 'message', role: 'assistant', content: 'On it.' }];
    const last_token_usage = { input_tokens: read + fresh, cached_input_tokens: read, output_tokens: 20 };
    const info = { last_token_usage, total_token_usage: { id } };
    const usageRow = { timestamp, type: 'event_msg', payload: { type: 'token_count', info } };
    rows.push(...items.map((payload) => ({ timestamp, type: 'response_item', payload })), usageRow, usageRow);
  }
  return rows;
}

export function createGeminiRows(steps, { model = 'gemini-2.5-pro', ...session } = {}) {
  const rows = [
    { sessionId: 'one', projectHash: 'abc' },
    { id: 'asked', type: 'user', content: [{ text: 'Why did it fail?' }] },
  ];
  for (const { id, time: timestamp, step, read, fresh } of simulateRequests(steps, session)) {
    const tokens = { input: read + fresh, cached: read, output: 15, thoughts: 5 };
    const responseRow = { id, timestamp, type: 'gemini', content: 'On it.', model, tokens };
    rows.push(responseRow, { $set: { lastUpdated: timestamp } });
    if (!step) break;
    const { name, input: args, result: output, failed } = step;
    const result = [{ functionResponse: { name, response: { output } } }];
    const call = { id: `${name}__call_${id}`, name, args, result, status: failed ? 'error' : 'success' };
    rows.push({ ...responseRow, toolCalls: [call] }, { id: `answer_${id}`, type: 'user', content: result });
  }
  return rows;
}

function writeOpencodeDatabase(path, steps, { cwd = '/work/shop', model = 'claude-sonnet-4-6', ...session } = {}) {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path);
  database.exec(`CREATE TABLE session (id, directory, time_created);
    CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data)`);
  const insertRow = (table, ...values) =>
    database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).run(values);
  function insertMessage(id, created, message, parts) {
    insertRow('message', id, 'one', created, JSON.stringify({ ...message, time: { created } }));
    for (const [index, part] of parts.entries()) insertRow('part', index, id, JSON.stringify(part));
  }
  insertRow('session', 'one', cwd, 0);
  insertMessage('asked', 0, { role: 'user' }, [{ type: 'text', text: 'Why did it fail?' }]);
  for (const { id, at, step, read, fresh } of simulateRequests(steps, session)) {
    const tokens = { input: 0, output: 15, reasoning: 5, cache: { read, write: fresh } };
    const state = step && { input: step.input, output: step.result, metadata: { exit: step.failed ? 1 : 0 } };
    const part = step
      ? { type: 'tool', tool: step.name, callID: `call_${id}`, state }
      : { type: 'text', text: 'On it.' };
    insertMessage(id, at, { role: 'assistant', modelID: model, tokens }, [part]);
  }
  database.close();
  return path;
}

/** Per agent: writes a transcript at the agent's default path under `home`, and returns that path. */
export const TRANSCRIPT_WRITERS = {
  claude: (home, steps, options = {}) =>
    writeJsonLines(join(home, `.claude/projects/shop/${options.id ?? 'one'}.jsonl`), createClaudeRows(steps, options)),
  codex: (home, steps, options = {}) =>
    writeJsonLines(
      join(home, `.codex/sessions/2026/12/01/rollout-${options.id ?? 'one'}.jsonl`),
      createCodexRows(steps, options),
    ),
  gemini(home, steps, options = {}) {
    writeJsonLines(join(home, '.gemini/tmp/shop/.project_root'), [options.cwd ?? '/work/shop']);
    return writeJsonLines(
      join(home, `.gemini/tmp/shop/chats/session-${options.id ?? 'one'}.jsonl`),
      createGeminiRows(steps, options),
    );
  },
  opencode: (home, steps, options = {}) =>
    writeOpencodeDatabase(join(home, `.local/share/opencode/opencode${options.id ?? ''}.db`), steps, options),
};
