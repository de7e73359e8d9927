import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/util/time.ts';
import type { SampleToolCall } from './samples.ts';

export const MCP_RETRIEVE_TOOL_NAME = 'mcp__headroom__headroom_retrieve';
const TOOL_NAMES = ['Bash', 'Read', 'Edit', MCP_RETRIEVE_TOOL_NAME];

/** Builds the requests and responses of one agent and its provider. */
export interface MockWireFormat {
  path: string;
  headers: Record<string, string>;
  /** The header that identifies a conversation. */
  sessionHeader: string;
  buildRequest(prompt: string, steps: readonly (SampleToolCall & { id: string })[]): object;
  responseTemplate: object;
  buildUsage(bill: { read: number; written: number; output: number; lifetimeMs: number }): object;
  buildQuotaHeaders(timestamp: number): Record<string, string>;
}

const STARTED_AT = Date.now();

/** Simulates a window that fills linearly to `finalUtilization`, and is `elapsedRatio` elapsed at demo start. */
function computeQuotaWindow(
  timestamp: number,
  lengthMs: number,
  elapsedRatio: number,
  finalUtilization: number,
): { used: number; reset: string } {
  const openedAt = STARTED_AT - elapsedRatio * lengthMs;
  const reset = openedAt + (Math.floor((timestamp - openedAt) / lengthMs) + 1) * lengthMs;
  return { used: finalUtilization * (1 - (reset - timestamp) / lengthMs), reset: (reset / 1000).toFixed() };
}

const claude: MockWireFormat = {
  path: '/v1/messages',
  headers: {
    'user-agent': 'claude-cli/2.1.0 (demo)',
    'anthropic-version': '2023-06-01',
    authorization: 'Bearer sk-ant-oat-demo',
  },
  sessionHeader: 'x-claude-code-session-id',
  buildRequest: (prompt, steps) => ({
    tools: TOOL_NAMES.map((name) => ({ name, input_schema: { type: 'object' } })),
    messages: [
      { role: 'user', content: prompt },
      ...steps.flatMap(({ id, name, input, result }) => [
        { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: result }] },
      ]),
    ],
  }),
  responseTemplate: { type: 'message', role: 'assistant', content: [] },
  buildUsage: ({ read, written, output, lifetimeMs }) => ({
    input_tokens: 3,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    cache_creation: { ephemeral_1h_input_tokens: lifetimeMs === HOUR_MS ? written : 0 },
    output_tokens: output,
  }),
  buildQuotaHeaders: (timestamp) =>
    Object.fromEntries(
      Object.entries({
        '5h': computeQuotaWindow(timestamp, 5 * HOUR_MS, 0.62, 1.15),
        '7d': computeQuotaWindow(timestamp, 7 * DAY_MS, 0.55, 0.7),
      }).flatMap(([name, { used, reset }]) => [
        [`anthropic-ratelimit-unified-${name}-utilization`, used.toFixed(3)],
        [`anthropic-ratelimit-unified-${name}-reset`, reset],
      ]),
    ),
};

const codex: MockWireFormat = {
  path: '/v1/responses',
  headers: { 'user-agent': 'codex_exec/0.1.0 (demo)', originator: 'codex_exec', 'chatgpt-account-id': 'demo' },
  sessionHeader: 'session-id',
  buildRequest: (prompt, steps) => ({
    tools: TOOL_NAMES.map((name) => ({ type: 'function', name })),
    input: [
      { role: 'user', content: prompt },
      ...steps.flatMap(({ id, name, input, result }) => [
        { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) },
        { type: 'function_call_output', call_id: id, output: result },
      ]),
    ],
  }),
  responseTemplate: { object: 'response', output: [] },
  buildUsage: ({ read, written, output }) => ({
    input_tokens: read + written,
    input_tokens_details: { cached_tokens: read, cache_write_tokens: written },
    output_tokens: output,
  }),
  buildQuotaHeaders: (timestamp) =>
    Object.fromEntries(
      Object.entries({ primary: 5 * HOUR_MS, secondary: 7 * DAY_MS }).flatMap(([slot, lengthMs]) => {
        const { used, reset } = computeQuotaWindow(timestamp, lengthMs, slot === 'primary' ? 0.4 : 0.8, 0.55);
        return [
          [`x-codex-${slot}-used-percent`, (used * 100).toFixed(1)],
          [`x-codex-${slot}-window-minutes`, String(lengthMs / MINUTE_MS)],
          [`x-codex-${slot}-reset-at`, reset],
        ];
      }),
    ),
};

export const MOCK_WIRE_FORMATS = { claude, codex };
