import type { Level } from '../../core/compress/types.ts';
import { compressText } from '../../core/library/compress-text.ts';
import { createRetrieveTool } from '../../core/library/retrieve-tool.ts';
import { memoryStore } from '../../core/store/memory-store.ts';
import { serializeToolInput } from '../../core/tool-call/index.ts';
import type { JsonObject } from '../../core/util/json.ts';
import type { TokenUsage } from '../../core/wire/types.ts';
import type { ChatModelClient } from './chat-client.ts';
import { isCorrectAnswer } from './score.ts';
import type { EvalCase } from './types.ts';

const INSTRUCTION = 'Answer from the data given, in as few words as you can. If asked to act, call the tool for it.';
const MAX_REQUESTS_PER_ATTEMPT = 5;
/** Some providers accept only ids of nine alphanumeric characters. */
const CALL_ID = 'call00001';

export interface EvalConfig {
  model: ChatModelClient;
  level: Level;
  /** `false` for a model without tool calling. The context is then inlined in the question, without retrieval. */
  tools: boolean;
}

export interface CaseAttempt {
  isCorrect: boolean;
  answerText: string;
  /** One element per request. */
  usages: (TokenUsage | undefined)[];
  retrievals: number;
}

export interface AttemptPair {
  question: string;
  isCompressed: boolean;
  baseline: CaseAttempt;
  compressed: CaseAttempt;
}

/** Runs `evalCase` twice: with the uncompressed context, and with the compressed one. */
export async function runCasePair(evalCase: EvalCase, config: EvalConfig): Promise<AttemptPair> {
  const { question, context, call } = evalCase;
  const store = memoryStore();
  const { text, compressed: isCompressed } = await compressText(context, {
    query: question,
    call,
    level: config.level,
    store,
  });
  const baseline = await runAttempt(evalCase, context, config);
  const compressed = await runAttempt(evalCase, text, config, config.tools ? createRetrieveTool({ store }) : undefined);
  return { question, isCompressed, baseline, compressed };
}

async function runAttempt(
  evalCase: EvalCase,
  context: string,
  config: EvalConfig,
  retrieve?: ReturnType<typeof createRetrieveTool>,
) {
  const messages = buildInitialMessages(evalCase, context, config);
  const source = { name: evalCase.call.name, parameters: { type: 'object', properties: {} } };
  const caseTools = evalCase.tools?.some(({ name }) => name === source.name)
    ? evalCase.tools
    : [source, ...(evalCase.tools ?? [])];
  const tools = config.tools ? [...caseTools, ...(retrieve ? [retrieve] : [])] : [];
  const usages: CaseAttempt['usages'] = [];
  let retrievals = 0;
  for (;;) {
    const completion = await config.model.complete(messages, tools);
    usages.push(completion.usage);
    const isRetrievalOnly =
      completion.calls.length > 0 && completion.calls.every(({ name }) => name === retrieve?.name);
    if (!retrieve || !isRetrievalOnly || usages.length === MAX_REQUESTS_PER_ATTEMPT) {
      const answerText = [
        completion.text,
        ...completion.calls.map((call) => `${call.name} ${serializeToolInput(call)}`),
      ]
        .join(' ')
        .trim();
      return { isCorrect: isCorrectAnswer(evalCase, completion), answerText, usages, retrievals };
    }
    messages.push(completion.message);
    for (const { id, input } of completion.calls) {
      messages.push({ role: 'tool', tool_call_id: id, content: await retrieve.run(input) });
      retrievals++;
    }
  }
}

function buildInitialMessages({ question, call }: EvalCase, context: string, { tools }: EvalConfig): JsonObject[] {
  const system = { role: 'system', content: INSTRUCTION };
  if (!tools) return [system, { role: 'user', content: `${context}\n\nQuestion: ${question}` }];
  const toolCall = {
    id: CALL_ID,
    type: 'function',
    function: { name: call.name, arguments: serializeToolInput(call) },
  };
  return [
    system,
    { role: 'user', content: question },
    { role: 'assistant', content: null, tool_calls: [toolCall] },
    { role: 'tool', tool_call_id: CALL_ID, content: context },
  ];
}
