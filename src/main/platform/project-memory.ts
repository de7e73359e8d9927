import { ProjectMemory } from '../../core/memory/index.ts';
import { openMemoryDatabase } from '../../core/memory/projects.ts';
import type { MemoryCaller } from '../../core/memory/types.ts';
import { SentenceModel } from '../../core/models/sentence-model.ts';
import type { DataPaths } from './data-paths.ts';

const EMBED_TIMEOUT_MS = 20_000;

/** Cached, so that a server loads the model once for many calls. */
const modelsByDirectory = new Map<string, SentenceModel>();

export interface MemoryAccessOptions {
  project: string;
  /** `write` creates the project's database if it is missing. */
  access: 'read' | 'write';
  caller?: MemoryCaller;
}

/** Opens the memory of `project` for the duration of `task`. */
export async function withProjectMemory<Value>(
  paths: DataPaths,
  { project, access, caller }: MemoryAccessOptions,
  task: (memory: ProjectMemory) => Value | Promise<Value>,
): Promise<Value> {
  const model = modelsByDirectory.get(paths.models) ?? new SentenceModel(paths.models);
  modelsByDirectory.set(paths.models, model);
  const database = openMemoryDatabase(paths.memory, project, access);
  try {
    return await task(new ProjectMemory(database, { caller, embed: (texts) => model.embed(texts, EMBED_TIMEOUT_MS) }));
  } finally {
    database.close();
  }
}
