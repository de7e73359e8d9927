export const RETRIEVE_TOOL_NAME = 'mcp__headroom__headroom_retrieve';

/** Returns `length` log lines with one error in the middle. Each `seed` produces a different text. */
export function generateServiceLog(seed = 0, length = 400) {
  const lines = Array.from({ length }, (_, index) => {
    const time = new Date(Date.UTC(2027, 0, 1 + seed, 9, 0, index)).toISOString();
    return index === length >> 1
      ? `${time} ERROR payment ${seed} failed: card processor refused the connection`
      : `${time} INFO GET /orders/${seed * 10_000 + index} 200 in ${20 + (index % 7)}ms`;
  });
  return lines.join('\n');
}

export const createLogStep = (seed) => ({
  name: 'Bash',
  input: { command: `kubectl logs shop-${seed}` },
  result: generateServiceLog(seed),
});

const getCallId = (step, index) => step.id ?? `call_${index}`;
const getToolNames = (retrieve) => (retrieve ? ['Bash', RETRIEVE_TOOL_NAME] : ['Bash']);

/** Per wire format: `path`, a `request` builder for `{name, input, result}` steps, and a `results` extractor. */
export const REQUEST_FORMATS = {
  anthropic: {
    path: '/v1/messages',
    request: (steps, { retrieve = true, question = 'Why did it fail?' } = {}) => ({
      model: 'claude-sonnet-4-6',
      tools: getToolNames(retrieve).map((name) => ({ name, input_schema: { type: 'object' } })),
      messages: [
        { role: 'user', content: question },
        ...steps.flatMap((step, index) => [
          {
            role: 'assistant',
            content: [{ type: 'tool_use', id: getCallId(step, index), name: step.name, input: step.input }],
          },
          {
            role: 'user',
            content: [{ type: 'tool_result', tool_use_id: getCallId(step, index), content: step.result }],
          },
        ]),
      ],
    }),
    results: ({ messages }) =>
      messages.flatMap(({ content }) => (content[0].type === 'tool_result' ? [content[0].content] : [])),
  },
  chat: {
    path: '/v1/chat/completions',
    request: (steps, { retrieve = true, question = 'Why did it fail?' } = {}) => ({
      model: 'gpt-5.4',
      tools: getToolNames(retrieve).map((name) => ({ type: 'function', function: { name } })),
      messages: [
        { role: 'user', content: question },
        ...steps.flatMap((step, index) => [
          {
            role: 'assistant',
            content: null,
            tool_calls: [
              {
                id: getCallId(step, index),
                type: 'function',
                function: { name: step.name, arguments: JSON.stringify(step.input) },
              },
            ],
          },
          { role: 'tool', tool_call_id: getCallId(step, index), content: step.result },
        ]),
      ],
    }),
    results: ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
  },
  responses: {
    path: '/v1/responses',
    request: (steps, { retrieve = true, question = 'Why did it fail?' } = {}) => ({
      model: 'gpt-5.4',
      tools: getToolNames(retrieve).map((name) => ({ type: 'function', name })),
      input: [
        { role: 'user', content: question },
        ...steps.flatMap((step, index) => [
          {
            type: 'function_call',
            call_id: getCallId(step, index),
            name: step.name,
            arguments: JSON.stringify(step.input),
          },
          { type: 'function_call_output', call_id: getCallId(step, index), output: step.result },
        ]),
      ],
    }),
    results: ({ input }) => input.filter(({ type }) => type === 'function_call_output').map(({ output }) => output),
  },
};

/** Sends the steps as one request, and returns the results that the provider received. */
export async function sendSteps(proxy, steps, { format = REQUEST_FORMATS.anthropic, headers, ...options } = {}) {
  return format.results((await proxy.forwardRequest(format.path, format.request(steps, options), headers)).json);
}

/** Sends one request per step with a growing history, and returns the results of the last request. */
export async function sendConversation(proxy, steps, options) {
  let results;
  for (let stepCount = 1; stepCount <= steps.length; stepCount++)
    results = await sendSteps(proxy, steps.slice(0, stepCount), options);
  return results;
}

export const findMarkerHash = (text) => /headroom_retrieve hash=([0-9a-f]+)/.exec(text)?.[1];
