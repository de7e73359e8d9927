export const MEMORY_SCOPES = ['user', 'agent', 'session', 'turn'] as const;

/** A memory's visibility within its project: all agents, one agent, one session, or one turn. */
export type MemoryScope = (typeof MEMORY_SCOPES)[number];

/** The caller's owner name in each scope other than `user`. */
export type MemoryCaller = Record<Exclude<MemoryScope, 'user'>, string>;

/** Stored and exported as JSON, so the property names must not change. */
export interface Memory {
  id: number;
  content: string;
  scope: MemoryScope;
  /** The agent, session or turn that owns it. Empty in the `user` scope. */
  owner: string;
  /** A later memory on the same topic supersedes this one. */
  topic?: string;
  /** From 0 to 1. Breaks ties between matches. */
  importance: number;
  /** The agent that wrote it. Absent if the user did. */
  source?: string;
  createdAt: number;
  updatedAt: number;
  /** Previous revisions, oldest first. */
  earlier: { content: string; until: number }[];
}

export type UnsavedMemory = Omit<Memory, 'id'>;

export interface MemoryMatch extends Memory {
  /** Set if the memory did not match the query, but shares this entity with a match. */
  via?: string;
}

export interface MemorySaveResult {
  outcome: 'added' | 'merged' | 'superseded';
  memory: Memory;
  /** The earlier state of each memory whose text or topic the save replaced. Every interface must report these. */
  replaced: Memory[];
  /** Memories that the new one may contradict, for the caller to review. */
  similar: Memory[];
}

export interface MemoryImportResult {
  imported: number;
  /** The lines whose fact exists, or whose topic has a newer fact. */
  skipped: number;
  /** The earlier state of each memory that a newer fact on its topic replaced. */
  replaced: Memory[];
}

export interface MemoryDetail extends Memory {
  entities: string[];
  related: MemoryMatch[];
}

export interface MemoryPage {
  memories: MemoryMatch[];
  /** The `before` cursor of the next page. */
  next?: number;
  /** For a search: the number of matches on all pages, and whether weaker ones were left out. */
  matches?: { count: number; isTruncated: boolean };
}

export interface MemoryProject {
  id: string;
  folder: string;
  count: number;
}

/** Returns an embedding for each text, or `undefined` if no model is installed. */
export type EmbedFunction = (texts: readonly string[]) => Promise<Float32Array[] | undefined>;
