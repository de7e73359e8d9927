// Claude Code answers a repeated read with a stub that refers to the earlier read, which pruning may have cleared.
import type { CompressionRecord } from '../store/types.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { hashText } from '../util/hash.ts';
import type { ToolResultEntry } from '../wire/types.ts';
import type { ConversationState } from './conversation-state.ts';
import { formatMarker } from './markers.ts';
import type { CompressionDecision } from './types.ts';

const UNCHANGED_FILE_STUB = /^(Wasted call — file unchanged since your last Read|File unchanged since last read)\b/;

/** If `result` is such a stub and the model can see no copy of the read, appends the text of the cleared one. */
export function restoreClearedRead(
  result: ToolResultEntry,
  record: CompressionRecord,
  state: ConversationState,
): CompressionDecision | undefined {
  if (!UNCHANGED_FILE_STUB.test(result.text)) return undefined;
  const reads = state.listIdenticalCalls(result);
  const isStub = ({ text }: ToolResultEntry): boolean => UNCHANGED_FILE_STUB.test(text);
  const latestCopy = reads.findLast((read) => read.record.text !== undefined || !isStub(read.result));
  const original = reads.findLast((read) => !isStub(read.result));
  if (!latestCopy || !original || !state.clearedResults.has(latestCopy.result)) return undefined;
  const text = [result.text, formatMarker('that read may have been cleared. Its text:'), original.result.text].join(
    '\n',
  );
  const [id, hash] = [hashText(record.key + text), hashText(original.result.text)];
  const tokensSaved = estimateTokens(result.text) - estimateTokens(text);
  // With the `hash`, deleting that original also deletes this copy.
  return { record: { ...record, id, skipped: undefined, text, kind: 'read', hash, tokensSaved } };
}
