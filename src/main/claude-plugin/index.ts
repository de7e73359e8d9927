// Headroom's plugin for Claude Code. It runs in Claude Code's sandbox, which has no Node APIs.
import type { PluginResultEdit } from '../api/plugin.ts';
import { readConversation } from './conversation.ts';
import { cacheOriginalText, restoreOriginalOutput } from './display.ts';
import type { ContentBlock, Host, Message, RegisterHook } from './host.ts';
import { isNotReadError, recordRewrittenRead, restoreReadState } from './read-state.ts';
import { findService, postToService } from './service-client.ts';

/** Claude Code would draw their rewritten text instead of the diff. */
const FILE_WRITING_TOOLS = ['Edit', 'Write', 'NotebookEdit'];

export function register(on: RegisterHook): void {
  on('session.append', { door: 'tool-result' }, async ($, event, next) => {
    const { message, origin, agentId } = event;
    const service = FILE_WRITING_TOOLS.includes(origin.tool ?? '') ? undefined : await findService($);
    if (!service) return next(event);
    const conversation = await readConversation($, agentId, message);
    const { edits = [] } = (await postToService($, service, 'POST /control/plugin/results', conversation)) ?? {};
    if (edits.length === 0) return next(event);
    const storedRow = await next({ ...event, message: applyEdits(message, edits) });
    const input = findCallInput(conversation.messages, message.content[0]?.tool_use_id);
    // Not awaited: rows are stored in order, so that one waits until this hook has returned.
    if (origin.tool === 'Read' && input && !agentId) void recordRewrittenRead($, input).catch(() => {});
    return storedRow;
  });

  // A note that is appended during a step joins the next request, so a turn's first request needs it earlier.
  on('prompt.submit', async ($, event, next) => {
    await openRequest($, undefined);
    return next(event);
  });

  on('turn.step', async function* ($, event, next) {
    const request = await openRequest($, event.agentId);
    const result = yield* next(event);
    const service = request && result.usage && (await findService($));
    if (service && result.usage) {
      const { rateLimits } = await $.session.usage();
      const response = { requestId: request.requestId, usage: result.usage, rateLimits };
      await postToService($, service, 'POST /control/plugin/responses', response);
    }
    return result;
  });

  on('tool.call', { tool: ['Edit', 'Write'] }, async ($, event, next) => {
    const result = await next(event);
    const canRetry = isNotReadError(result) && !event.agentId && (await restoreReadState($, event.file_path ?? ''));
    return canRetry ? next(event) : result;
  });

  on('ui.render', { component: ['ToolUse', 'ToolResult'] }, (_$, event, next) => {
    const output = restoreOriginalOutput(event.props.tool_use_id, event.props.output);
    return next(output === undefined ? event : { ...event, props: { ...event.props, output } });
  });
}

/** Reports the conversation to the service, and appends the notes that it returns. */
async function openRequest($: Host, agentId: string | undefined): Promise<{ requestId: string } | undefined> {
  const service = await findService($);
  if (!service) return undefined;
  const request = await postToService($, service, 'POST /control/plugin/requests', await readConversation($, agentId));
  for (const text of request?.notes ?? [])
    await $.session.append({ agentId, message: { type: 'user', content: [{ type: 'text', text }] } });
  return request;
}

function applyEdits(message: Message, edits: readonly PluginResultEdit[]): Message {
  const content: ContentBlock[] = JSON.parse(JSON.stringify(message.content));
  for (const { blockIndex, partIndex = 0, text } of edits) {
    const block = content[blockIndex] as ContentBlock;
    const part = Array.isArray(block.content) ? block.content[partIndex] : undefined;
    cacheOriginalText(block.tool_use_id ?? '', text, part?.text ?? String(block.content));
    if (part) part.text = text;
    else block.content = text;
  }
  return { ...message, content };
}

const findCallInput = (messages: readonly Message[], callId: string | undefined): ContentBlock['input'] =>
  messages.flatMap(({ content }) => content).findLast(({ type, id }) => type === 'tool_use' && id === callId)?.input;
