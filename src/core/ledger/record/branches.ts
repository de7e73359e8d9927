// Without a session header, conversations that start with the same messages share an ID. Their first turn separates them.
import { hashText } from '../../util/hash.ts';
import { getEntryContent, isModelEntry, takeEntriesUntil } from '../../wire/entries.ts';
import type { ConversationEntry } from '../../wire/types.ts';

/**
 * Hashes the model's first response and the user's reply to it, or returns '' before that response. Results are
 * excluded, because clients shorten old ones.
 */
export function computeBranchHash(entries: readonly ConversationEntry[]): string {
  const startIndex = entries.findIndex(isModelEntry);
  if (startIndex === -1) return '';
  const response = takeEntriesUntil(entries.slice(startIndex), (entry) => !isModelEntry(entry));
  const reply = entries[startIndex + response.length];
  const texts = [...response, ...(reply?.type === 'user' ? [reply] : [])].flatMap((entry) => [
    entry.type === 'call' ? entry.id : '',
    getEntryContent(entry),
  ]);
  return hashText(texts.join('\n'));
}

interface StoredBranch {
  conversation: string;
  requests: number;
  cache: { branch?: string };
}

/**
 * Returns the conversation that a request continues: the one with its `branchHash`, or else one that has only its
 * first request.
 */
export const selectBranch = <Branch extends StoredBranch>(
  branches: readonly Branch[],
  branchHash: string,
): Branch | undefined =>
  branches.find(({ cache }) => cache.branch === branchHash) ?? branches.find(({ cache }) => !cache.branch);

/**
 * Creates the ID of a new conversation, which is the same for a retry. It starts with `sharedId`, so that
 * `Ledger.listBranches` finds it.
 */
export const createBranchId = (sharedId: string, branchHash: string, latest?: StoredBranch): string =>
  sharedId + (latest ? hashText(`${branchHash} ${latest.conversation} ${latest.requests}`, 8) : '');
