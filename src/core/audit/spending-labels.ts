import type { ContentKind } from '../compress/types.ts';
import { KIND_BY_ACTION } from '../pipeline/stages.ts';
import { classifyToolCall } from '../tool-call/index.ts';
import type { ToolCall } from '../tool-call/types.ts';
import { formatContentKind } from '../util/labels.ts';

export const PREFIX_LABEL = 'System prompt and tools';
export const OUTPUT_LABEL = 'The model’s output';

export const ENTRY_LABELS = {
  system: PREFIX_LABEL,
  user: 'Your messages',
  assistant: 'Earlier replies',
  call: 'Earlier tool calls',
};

/** The pipeline's kinds, so that a result has one label whether or not it was compressed. */
const SPENDING_KINDS: typeof KIND_BY_ACTION = { ...KIND_BY_ACTION, fetch: 'html' };

/** A result has the label of the `kind` that its savings are listed under. Without a kind, its `call` decides. */
export function getResultLabel(kind: ContentKind | undefined, call: ToolCall | undefined): string {
  if (kind) return formatContentKind(kind);
  const action = call && (classifyToolCall(call).actions[0] ?? 'run');
  const callKind = action && SPENDING_KINDS[action];
  if (callKind) return formatContentKind(callKind);
  return action === 'run' ? 'Other commands' : 'Other tool results';
}
