import { formatSseEvents } from './provider.ts';

export const CLEARED_TEXT = '[cleared]';
export const findClearEdit = ({ context_management }) =>
  context_management?.edits.find(({ type }) => type === 'clear_tool_uses_20250919');

const countTokens = (value) => Math.ceil(JSON.stringify(value).length / 4);

/** Returns the ids of the calls that `edit` clears under one reading of the provider's documentation. */
export function selectClearedIds(blocks, edit, { minChars = 0, countsExcluded = false, extraCount = 0 }) {
  const resultsById = new Map(blocks.map((block) => [block.tool_use_id, block.content]));
  const isEligible = ({ id, name }) => !edit.exclude_tools?.includes(name) && resultsById.get(id).length >= minChars;
  const counted = blocks.filter((block) => block.type === 'tool_use' && (countsExcluded || isEligible(block)));
  if (counted.length <= edit.trigger.value) return [];
  const prefix = counted.slice(0, Math.max(0, counted.length - edit.keep.value + extraCount));
  return prefix.filter(isEligible).map(({ id }) => id);
}

/**
 * A mock of the Messages API with context editing and a 5-minute prompt cache. `turns` has what the model saw in each
 * billed request. `behavior` can be changed between requests.
 */
export function createClearingProvider(behavior = {}) {
  const turns = [];
  function respond({ json: body, headers, url }, response) {
    const sendJson = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const edit = findClearEdit(body);
    const hasBeta = `${headers['anthropic-beta']} ${body.anthropic_beta}`.includes('context-management-2025-06-27');
    if (behavior.rejectsAll || (edit && (behavior.rejectsEdit || !hasBeta)))
      return sendJson(400, { type: 'error', error: { message: edit ? 'unsupported edit' : 'invalid request' } });
    if (url.includes('count_tokens')) return sendJson(200, { input_tokens: 1 });

    const received = body.messages.flatMap(({ content }) =>
      typeof content === 'string' ? { type: 'text', text: content } : content,
    );
    const clearedIds = edit ? selectClearedIds(received, edit, behavior) : [];
    const blocks = received.map((block) =>
      clearedIds.includes(block.tool_use_id) ? { ...block, content: CLEARED_TEXT } : block,
    );
    const previous = turns.at(-1);
    const isWarm = previous !== undefined && Date.now() - previous.timestamp < 300_000;
    const startsWith = (list, prefix) => JSON.stringify(list.slice(0, prefix.length)) === JSON.stringify(prefix);
    const isHit = isWarm && !behavior.alwaysMisses && startsWith(blocks, previous.blocks);
    const readTokens = isHit ? countTokens(previous.blocks) : 0;
    const usage = {
      cache_read_input_tokens: readTokens,
      cache_creation_input_tokens: countTokens(blocks) - readTokens,
    };
    const clearedTokens = countTokens(received) - countTokens(blocks);
    turns.push({
      timestamp: Date.now(),
      received,
      blocks,
      clearedIds,
      clearedTokens,
      brokeCache: isWarm && !isHit,
      brokeReasoning: previous !== undefined && !startsWith(received, previous.received),
    });
    const appliedEdits = clearedIds.length
      ? [{ type: edit.type, cleared_tool_uses: clearedIds.length, cleared_input_tokens: clearedTokens }]
      : [];
    const ending = { usage, context_management: { applied_edits: appliedEdits } };
    if (!body.stream) return sendJson(200, { type: 'message', stop_reason: 'end_turn', ...ending });
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(
        formatSseEvents([
          { type: 'message_start', message: { usage, stop_reason: null } },
          { type: 'message_delta', delta: { stop_reason: 'end_turn' }, ...ending },
          { type: 'message_stop' },
        ]),
      );
  }
  return { respond, turns, behavior };
}
