import { hashText } from '../../util/hash.ts';
import type { JsonObject } from '../../util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import type { ItemInsertion } from '../body/edit.ts';
import { extractContentText } from '../content.ts';
import type { EffortFormat, EffortState, EffortUpdatePoint } from '../types.ts';
import { isResponsesModelItem } from './request.ts';

const UPDATE_ITEM_TYPE = 'configuration_update';
/** GPT-6 and later, except pro models and the two that Codex's model list does not mark as capable. */
const UPDATE_CAPABLE_MODEL = /^(?!gpt-6-(?:sol|luna)\b)gpt-(?:[6-9]|[1-9]\d)(?:[.-]|$)(?!.*-?pro\b)/;
const OPENAI_UPSTREAMS = ['openai', 'chatgpt'];

/**
 * https://developers.openai.com/api/docs/guides/reasoning
 * Anthropic has no equivalent, because its update takes effect only at the next user message:
 * https://platform.claude.com/docs/en/build-with-claude/effort#change-effort-mid-conversation
 */
export const responsesEffort: EffortFormat = {
  isSupported: (upstreamName, path, body) =>
    OPENAI_UPSTREAMS.includes(upstreamName) &&
    path.endsWith('/responses') &&
    UPDATE_CAPABLE_MODEL.test(toStringOrEmpty(body.model)) &&
    toObject(body.reasoning).mode !== 'pro' &&
    body.truncation !== 'auto' &&
    toObjectArray(body.context_management).length === 0 &&
    !body.conversation &&
    !body.multi_agent,
  isModelItem: isResponsesModelItem,
  getEffort,
  createUpdate: (effort) => ({ type: UPDATE_ITEM_TYPE, reasoning: { effort } }),
  findUpdatePoints,
  applyUpdates,
};

function getEffort({ reasoning }: JsonObject): string | undefined {
  return toStringOrEmpty(toObject(reasoning).effort) || undefined;
}

function findUpdatePoints(
  items: readonly JsonObject[],
  startState: EffortState,
): { points: EffortUpdatePoint[]; endState: EffortState } {
  const endState = { ...startState };
  const points = items.flatMap((item, index) => {
    const previousItem = items[index - 1];
    const isUserTurn = item.role === 'user' || item.type === 'compaction_trigger';
    if (toStringOrEmpty(item.type).endsWith('_output') && (!previousItem || isResponsesModelItem(previousItem))) {
      endState.step = hashText([endState.step, item.call_id, extractContentText(item.output)].join('\n'), 32);
      endState.requests = 0;
    } else if (isUserTurn && endState.requests !== undefined) endState.requests++;
    else return [];
    // The provider rejects two consecutive updates.
    if (previousItem?.type === UPDATE_ITEM_TYPE) return [];
    return { index, key: `${endState.step} ${endState.requests}`, isUserTurn };
  });
  return { points, endState };
}

function applyUpdates(
  items: readonly JsonObject[],
  injectedUpdates: readonly ItemInsertion[],
  startState: EffortState,
): EffortState {
  const updates = new Map(injectedUpdates.map(({ before, items: [update = {}] }) => [before, update]));
  const state = { ...startState };
  for (const [index, item] of items.entries()) {
    state.inForce = getEffort(updates.get(index) ?? {}) ?? state.inForce;
    if (item.type === 'compaction') state.inForce = state.asked;
    if (item.type === UPDATE_ITEM_TYPE && getEffort(item)) state.inForce = state.asked = getEffort(item);
  }
  return state;
}
