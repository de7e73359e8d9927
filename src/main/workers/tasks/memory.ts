import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { HeadroomError } from '../../../core/errors.ts';
import type { ProjectMemory } from '../../../core/memory/index.ts';
import { memoryInputSchema, memoryPageSchema, memoryUpdateSchema } from '../../../core/memory/input-schemas.ts';
import { getProjectId, listMemoryProjects, resolveProjectRoot } from '../../../core/memory/projects.ts';
import type { MemoryPage } from '../../../core/memory/types.ts';
import { isModelPresent } from '../../../core/models/installation.ts';
import { getModelManifest } from '../../../core/models/manifest.ts';
import { validateInput } from '../../../core/util/validation.ts';
import type { MemoryReport } from '../../api/service.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { withProjectMemory } from '../../platform/project-memory.ts';

export interface MemoryTaskInput {
  paths: DataPaths;
  operation: 'projects' | 'saveInDirectory' | keyof typeof OPERATIONS;
  /** The merged path parameters, query and body of the request. */
  input: Record<string, unknown>;
}

const idSchema = z.object({ id: z.coerce.number().int() });
const searchSchema = memoryPageSchema.extend({ query: z.string().max(2000).optional() });

const OPERATIONS = {
  async list(memory, input): Promise<MemoryPage> {
    const { query, ...page } = validateInput(searchSchema, input);
    return query ? memory.searchPage(query, page) : memory.list(page);
  },
  save: (memory, input) => memory.save(validateInput(memoryInputSchema, input)),
  show: (memory, input) => memory.show(validateInput(idSchema, input).id),
  update: (memory, input) => memory.update(validateInput(idSchema, input).id, validateInput(memoryUpdateSchema, input)),
  delete(memory, input) {
    memory.delete([validateInput(idSchema, input).id]);
    return { deleted: 1 };
  },
  export: (memory) => memory.export(),
} satisfies Record<string, (memory: ProjectMemory, input: unknown) => unknown>;

/** Saves a memory in the project that contains `input.directory`, which may have none yet. */
async function saveInDirectory(paths: DataPaths, input: unknown) {
  const { directory, ...fields } = validateInput(memoryInputSchema.extend({ directory: z.string().trim() }), input);
  const path = directory.replace(/^~(?=$|[/\\])/, homedir);
  if (!isAbsolute(path) || !existsSync(path) || !statSync(path).isDirectory()) {
    throw new HeadroomError(
      'invalid_request',
      `${JSON.stringify(directory)} is not the full path of an existing directory.`,
    );
  }
  const project = resolveProjectRoot(path);
  const result = await withProjectMemory(paths, { project, access: 'write' }, (memory) => memory.save(fields));
  return { ...result, project: getProjectId(project) };
}

/** Handles one request to `/control/memory`, and returns the response body. */
export async function runMemoryOperation({ paths, operation, input }: MemoryTaskInput): Promise<unknown> {
  const projects = listMemoryProjects(paths.memory);
  if (operation === 'projects')
    return { projects, byMeaning: isModelPresent(paths.models, getModelManifest()) } satisfies MemoryReport;
  if (operation === 'saveInDirectory') return saveInDirectory(paths, input);
  const project = projects.find(({ id }) => id === input.project)?.folder;
  if (!project) throw new HeadroomError('not_found', `No project has the id ${input.project}.`);
  return withProjectMemory<unknown>(paths, { project, access: 'read' }, (memory) =>
    OPERATIONS[operation](memory, input),
  );
}
