import type { MemoryRepository } from './repository.ts';
import type { Memory, MemoryMatch } from './types.ts';

/** Unrelated sentences rarely reach this cosine similarity. */
const MIN_SIMILARITY = 0.25;
/** Weights relative to vector similarity, whose weight is 1. */
const KEYWORD_WEIGHT = 0.2;
const IMPORTANCE_WEIGHT = 0.02;
/** Importance only breaks near ties, so only the top candidates are loaded. */
const CANDIDATES_PER_RESULT = 3;
/** Number of top matches whose neighbors in the entity graph are added. */
const EXPANDED_MATCH_COUNT = 2;
const MAX_LINKED_MEMORIES = 3;

export interface MemoryQuery {
  text: string;
  /** Without a vector, the search uses only keywords. */
  vector?: Float32Array;
  audiences?: string[];
  limit: number;
}

/** Returns the best keyword and vector matches, followed by linked memories up to `query.limit`. */
export function searchMemories(repository: MemoryRepository, query: MemoryQuery): MemoryMatch[] {
  const { audiences, limit } = query;
  const matches = rankMemories(repository, query);
  const linked = matches
    .slice(0, EXPANDED_MATCH_COUNT)
    .flatMap(({ id }) => findRelatedMemories(repository, id, audiences));
  const matchesById = new Map<number, MemoryMatch>();
  for (const match of [...matches, ...linked]) if (!matchesById.has(match.id)) matchesById.set(match.id, match);
  return [...matchesById.values()].slice(0, Math.min(limit, matches.length + MAX_LINKED_MEMORIES));
}

export function rankMemories(repository: MemoryRepository, { text, vector, audiences, limit }: MemoryQuery): Memory[] {
  const keywordScores = repository.keywords.search(text, limit, audiences);
  const candidates = new Set([
    ...keywordScores.keys(),
    ...(vector ? repository.vectors.findCandidates(vector, audiences) : []),
  ]);
  const relevant = [...candidates].flatMap((id) => {
    const similarity = vector ? repository.vectors.computeSimilarity(id, vector) : 0;
    const score = similarity + KEYWORD_WEIGHT * (keywordScores.get(id) ?? 0);
    return keywordScores.has(id) || similarity >= MIN_SIMILARITY ? { id, score } : [];
  });
  return relevant
    .sort((a, b) => b.score - a.score)
    .slice(0, CANDIDATES_PER_RESULT * limit)
    .flatMap(({ id, score }) => {
      const memory = repository.get(id, audiences);
      return memory ? { memory, score: score + IMPORTANCE_WEIGHT * memory.importance } : [];
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ memory }) => memory);
}

/** Finds the memories that share an entity with memory `id`. */
export const findRelatedMemories = (repository: MemoryRepository, id: number, audiences?: string[]): MemoryMatch[] =>
  repository.graph.findNeighbors(id, audiences).flatMap(({ id, via }) => {
    const memory = repository.get(id);
    return memory ? { ...memory, via } : [];
  });
