import { createBashCall, createReadCall } from '../../test/support/compress.ts';
import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { SampleRandom } from './random.ts';
import { CONTENT_SAMPLES, type ContentSample, SAMPLE_QUERY } from './samples.ts';

export interface ToolCallStep {
  name: string;
  input: unknown;
  result: string;
}

/** The mean size of a tool result in a coding session, and a typical input size of `headroom compress`. */
export const MEAN_RESULT_CHARS = 4000;
export const LARGE_RESULT_CHARS = 20_000;
export const SIZE_MULTIPLIERS = [1, 10];
const DEFAULT_TURN_COUNT = 40;

const INSTRUCTIONS = new SampleRandom().generateParagraph(600);

/** Half of the results are file reads, as in recorded coding sessions. */
const SAMPLE_DISTRIBUTION: ContentSample[] = [
  ...[
    CONTENT_SAMPLES.search,
    CONTENT_SAMPLES['test run'],
    CONTENT_SAMPLES.log,
    CONTENT_SAMPLES['JSON, indented'],
    CONTENT_SAMPLES.diff,
    CONTENT_SAMPLES.listing,
  ],
  ...Array(6).fill(CONTENT_SAMPLES['file read']),
];

export const generateStep = ({ call, generate }: ContentSample, seed: number, charCount: number): ToolCallStep => ({
  ...call,
  result: generate(new SampleRandom(seed), charCount),
});

/** Generates one conversation's tool calls. Most results are below `meanChars`, and a few are far above it. */
export function generateSteps(seed: number, meanChars = MEAN_RESULT_CHARS, turns = DEFAULT_TURN_COUNT): ToolCallStep[] {
  const random = new SampleRandom(seed);
  return Array.from({ length: turns }, () => {
    const sample = random.pickItem(SAMPLE_DISTRIBUTION);
    const charCount = meanChars * random.pickItem([0.05, 0.1, 0.25, 0.5, 0.5, 1, 1.6, 4]);
    return {
      ...(sample.kind === 'read' ? createReadCall(random.generatePath()) : sample.call),
      result: sample.generate(random, charCount),
    };
  });
}

export interface RequestFormat {
  path: string;
  request(steps: ToolCallStep[], options: { question: string }): object;
}

/** The Responses format as WebSocket messages. */
export const WEBSOCKET_FORMAT: RequestFormat = {
  path: REQUEST_FORMATS.responses.path,
  request: (...args) => ({ type: 'response.create', store: false, ...REQUEST_FORMATS.responses.request(...args) }),
};

/** Builds a streaming request whose first message is as long as an agent's instructions and tool declarations. */
export const buildRequestBody = (
  format: RequestFormat,
  steps: ToolCallStep[],
  question = `${INSTRUCTIONS}\n\n${SAMPLE_QUERY}`,
): Buffer => Buffer.from(JSON.stringify({ stream: true, max_tokens: 8192, ...format.request(steps, { question }) }));

/** Builds one request body per step, each with one more result than the previous one. */
export const buildConversationBodies = (format: RequestFormat, steps: ToolCallStep[]): Buffer[] =>
  steps.map((_, turn) => buildRequestBody(format, steps.slice(0, turn + 1)));

/** Generates a Claude Code transcript that starts with the same failed command for every `seed`. */
export function generateSessionTranscript(seed: number, cwd: string): string {
  const failedStep = { ...createBashCall('python check.py'), result: 'Exit code 127\nbash: python: command not found' };
  const steps = [failedStep, { ...createBashCall('python3 check.py'), result: 'ok' }, ...generateSteps(seed)];
  const turns = steps.flatMap(({ name, input, result }, turn) => {
    const id = `toolu_${seed}_${turn}`;
    const usage = { input_tokens: 3, cache_read_input_tokens: 15_000 + turn * 1100, output_tokens: 200 };
    return [
      { role: 'assistant', id, model: 'claude-sonnet-4-6', usage, content: [{ type: 'tool_use', id, name, input }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: result, is_error: turn === 0 }] },
    ];
  });
  const random = new SampleRandom(seed);
  return [{ role: 'user', content: SAMPLE_QUERY }, ...turns]
    .map((message, rowIndex) => {
      const ids = { sessionId: `session-${seed}`, uuid: `${seed}-${rowIndex}`, parentUuid: `${seed}-${rowIndex - 1}` };
      return JSON.stringify({ type: message.role, ...ids, cwd, timestamp: random.nextTimestamp(20_000), message });
    })
    .join('\n');
}
