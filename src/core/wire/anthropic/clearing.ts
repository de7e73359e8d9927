import { sumBy } from '../../util/collections.ts';
import { type JsonObject, toNumber, toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { setField } from '../body/edit.ts';
import { findValueRanges, replaceBytes } from '../body/splice.ts';
import { extractContentText } from '../content.ts';
import type { ResultClearingFormat, ToolUse } from '../types.ts';

const BETA = 'context-management-2025-06-27';
const EDIT_TYPE = 'clear_tool_uses_20250919';

const listEdits = ({ context_management }: JsonObject): JsonObject[] =>
  toObjectArray(toObject(context_management).edits);

const listBlocks = ({ messages }: JsonObject): JsonObject[] =>
  toObjectArray(messages).flatMap(({ content }) => toObjectArray(content));

/** https://platform.claude.com/docs/en/build-with-claude/context-editing */
export const anthropicClearing: ResultClearingFormat = {
  // On-demand compaction cannot be combined with edits, and the provider ignores what precedes a compaction block.
  acceptsEdit: (body) =>
    !body.compaction &&
    !listEdits(body).some(({ type }) => toStringOrEmpty(type).startsWith('clear_tool_uses')) &&
    !listBlocks(body).some(({ type }) => type === 'compaction'),
  listToolUses,
  addEdit(json, body, keepCount, excludedTools) {
    const keep = { type: 'tool_uses', value: keepCount };
    const trigger = { ...keep, value: Math.max(1, keepCount) };
    const edit = { type: EDIT_TYPE, trigger, keep, ...(excludedTools.length > 0 && { exclude_tools: excludedTools }) };
    // The required order is thinking, tool uses, compaction.
    const { thinking = [], other = [] } = Object.groupBy(listEdits(body), ({ type }) =>
      toStringOrEmpty(type).startsWith('clear_thinking') ? 'thinking' : 'other',
    );
    const edits = [...thinking, edit, ...other];
    return setField(json, [], body, 'context_management', { ...toObject(body.context_management), edits });
  },
  getEditHeaders({ 'anthropic-beta': header }) {
    const betas = toStringOrEmpty(header);
    return { 'anthropic-beta': betas.includes(BETA) ? betas : [betas, BETA].filter(Boolean).join(',') };
  },
  appendMessageTexts,
  parseReport(event) {
    if (!event.context_management && !toObject(event.delta ?? event).stop_reason) return undefined;
    const edits = toObjectArray(toObject(event.context_management).applied_edits).filter(
      ({ type }) => type === EDIT_TYPE,
    );
    return {
      useCount: sumBy(edits, (edit) => toNumber(edit.cleared_tool_uses)),
      tokenCount: sumBy(edits, (edit) => toNumber(edit.cleared_input_tokens)),
    };
  },
};

/** InvokeModel takes its betas in the body. */
export const bedrockAnthropicClearing: ResultClearingFormat = {
  ...anthropicClearing,
  addEdit(json, body, ...parameters) {
    const betas = new Set([body.anthropic_beta ?? [], BETA].flat());
    return setField(anthropicClearing.addEdit(json, body, ...parameters), [], body, 'anthropic_beta', [...betas]);
  },
  getEditHeaders: () => ({}),
};

function listToolUses(body: JsonObject): ToolUse[] {
  const uses = new Map<unknown, ToolUse>();
  for (const { type, id, name, caller, tool_use_id: callId, content } of listBlocks(body)) {
    if (toStringOrEmpty(type).endsWith('tool_use')) {
      const isOpaque = type !== 'tool_use' || (toObject(caller).type ?? 'direct') !== 'direct';
      uses.set(id, { id: toStringOrEmpty(id), name: toStringOrEmpty(name), resultChars: 0, isOpaque });
    }
    const use = callId === undefined ? undefined : uses.get(callId);
    if (!use) continue;
    use.isOpaque ||= toObjectArray(content).some((part) => part.type !== 'text');
    use.resultChars += use.isOpaque ? Number.POSITIVE_INFINITY : extractContentText(content).length;
  }
  return [...uses.values()];
}

/** Finds all messages in one pass over `json`. A string content becomes the first of its text blocks. */
function appendMessageTexts(json: Buffer, textsByIndex: ReadonlyMap<number, string[]>): Buffer {
  if (textsByIndex.size === 0) return json;
  const indexes = [...textsByIndex.keys()].sort((a, b) => a - b);
  const ranges = findValueRanges(
    json,
    indexes.map((index) => ['messages', index, 'content']),
  );
  const replacements = ranges.flatMap(({ start, end }, position) => {
    const texts = textsByIndex.get(indexes[position] ?? -1) ?? [];
    const blocks = texts.map((text) => `,${JSON.stringify({ type: 'text', text })}`).join('');
    if (json.toString('latin1', start, start + 1) === '[') return { start: end - 1, end: end - 1, text: blocks };
    return [
      { start, end: start, text: '[{"type":"text","text":' },
      { start: end, end, text: `}${blocks}]` },
    ];
  });
  return replaceBytes(json, replacements);
}
