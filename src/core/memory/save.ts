import { hashNormalizedContent, haveSameSignificantWords } from './normalize.ts';
import type { MemoryRepository } from './repository.ts';
import { getAudienceKey } from './scopes.ts';
import { rankMemories } from './search.ts';
import type { Memory, MemoryImportResult, MemorySaveResult, UnsavedMemory } from './types.ts';

/** Cosine similarity thresholds. */
const MIN_PARAPHRASE_SIMILARITY = 0.93;
const MIN_VECTOR_SIMILARITY = 0.7;
/** Jaccard similarity of the word sets, which also works without the embedding model. */
const MIN_WORD_OVERLAP = 0.5;
const MAX_SIMILAR_MEMORIES = 3;
/** Bounds the history of a topic that an agent updates indefinitely. */
const MAX_REVISION_COUNT = 100;

/** Adds `incoming`, or merges it into a memory of the same audience with the same content or topic. */
export function saveMemory(
  repository: MemoryRepository,
  incoming: UnsavedMemory,
  vector?: Float32Array,
): MemorySaveResult {
  const candidates = rankMemories(repository, {
    text: incoming.content,
    vector,
    audiences: [getAudienceKey(incoming)],
    limit: MAX_SIMILAR_MEMORIES + 1,
  });
  const getSimilarity = ({ id }: Memory): number => (vector ? repository.vectors.computeSimilarity(id, vector) : 0);
  // Memories with different topics are distinct, regardless of similarity.
  const isParaphrase = (existing: Memory): boolean =>
    getSimilarity(existing) >= MIN_PARAPHRASE_SIMILARITY &&
    haveSameSignificantWords(existing.content, incoming.content) &&
    (!incoming.topic || existing.topic === incoming.topic);

  const [duplicate, outdated] = [repository.findByContent(incoming), repository.findByTopic(incoming)];
  const existing = outdated ?? duplicate ?? candidates.find(isParaphrase);
  // The fact is already stored, but not under this topic, so its two memories become one.
  const absorbed = duplicate?.id === existing?.id ? undefined : duplicate;
  if (absorbed) repository.remove(absorbed.id);
  // Its wording and its history are kept as revisions.
  const history = absorbed && reviseMemory(absorbed, { content: incoming.content, updatedAt: incoming.updatedAt });
  const memory = repository.put(existing ? mergeMemories(existing, incoming, history) : incoming, vector);
  const replaced = [existing ?? [], absorbed ?? []]
    .flat()
    .filter(
      ({ id, content, topic }) => id !== memory.id || content !== memory.content || (topic && topic !== memory.topic),
    );
  const similar = candidates
    .filter(({ id }) => id !== memory.id && id !== duplicate?.id)
    .filter(
      (other) =>
        getSimilarity(other) >= MIN_VECTOR_SIMILARITY ||
        computeWordOverlap(other.content, incoming.content) >= MIN_WORD_OVERLAP,
    );
  return {
    outcome: getSaveOutcome(incoming, existing),
    memory,
    replaced,
    similar: similar.slice(0, MAX_SIMILAR_MEMORIES),
  };
}

function getSaveOutcome(incoming: UnsavedMemory, existing?: Memory): MemorySaveResult['outcome'] {
  if (!existing) return 'added';
  return hashNormalizedContent(existing.content) === hashNormalizedContent(incoming.content) ? 'merged' : 'superseded';
}

/** Adds each of `exportedMemories`, unless its content exists or its topic has a newer memory. */
export function importMemories(repository: MemoryRepository, exportedMemories: UnsavedMemory[]): MemoryImportResult {
  const result: MemoryImportResult = { imported: 0, skipped: 0, replaced: [] };
  for (const exported of exportedMemories) {
    const existing = repository.findByTopic(exported);
    if (repository.findByContent(exported) || (existing && existing.updatedAt > exported.updatedAt)) {
      result.skipped++;
      continue;
    }
    repository.put(
      existing ? reviseMemory(existing, { ...exported, earlier: joinRevisions(existing, exported) }) : exported,
    );
    result.imported++;
    if (existing) result.replaced.push(existing);
  }
  return result;
}

const mergeMemories = (
  existing: Memory,
  { content, topic, importance, source, updatedAt }: UnsavedMemory,
  absorbed?: Memory,
): Memory =>
  reviseMemory(existing, {
    earlier: joinRevisions(existing, absorbed),
    content,
    source,
    updatedAt,
    topic: topic ?? existing.topic,
    importance: Math.max(importance, existing.importance),
  });

/** Returns the revisions of both memories once each, oldest first. */
function joinRevisions(first: UnsavedMemory, second?: UnsavedMemory): Memory['earlier'] {
  const revisions = [...first.earlier, ...(second?.earlier ?? [])];
  const distinct = new Map(revisions.map((revision) => [`${revision.until} ${revision.content}`, revision]));
  return [...distinct.values()].sort((a, b) => a.until - b.until);
}

/** Applies `change` and keeps the previous content as a revision, so an incorrect merge loses nothing. */
export function reviseMemory(existing: Memory, change: Partial<UnsavedMemory> & { updatedAt: number }): Memory {
  const next = { ...existing, ...change };
  if (next.content === existing.content) return next;
  const isRecorded = next.earlier.at(-1)?.content === existing.content;
  const revisions = isRecorded
    ? next.earlier
    : [...next.earlier, { content: existing.content, until: change.updatedAt }];
  return { ...next, earlier: revisions.slice(-MAX_REVISION_COUNT) };
}

function computeWordOverlap(a: string, b: string): number {
  const [first, second] = [new Set(a.toLowerCase().split(/\s+/)), new Set(b.toLowerCase().split(/\s+/))];
  return [...first].filter((word) => second.has(word)).length / new Set([...first, ...second]).size;
}
