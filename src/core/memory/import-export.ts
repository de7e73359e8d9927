import * as z from 'zod';
import { getErrorMessage, HeadroomError } from '../errors.ts';
import { validateInput } from '../util/validation.ts';
import { DEFAULT_IMPORTANCE, memoryContentSchema, memoryInputSchema } from './input-schemas.ts';
import { resolveMemoryOwner } from './scopes.ts';
import type { Memory, UnsavedMemory } from './types.ts';

const MAX_TIMESTAMP_MS = 8.64e15;
const timestampSchema = z.int().min(0).max(MAX_TIMESTAMP_MS);
const lineSchema = memoryInputSchema.extend({
  source: z.string().optional(),
  createdAt: timestampSchema.optional(),
  updatedAt: timestampSchema.optional(),
  earlier: z.array(z.object({ content: memoryContentSchema, until: timestampSchema })).default([]),
});

/** Serializes `memories` as JSON Lines. Ids are omitted, because they are local to a project. */
export const serializeMemories = (memories: readonly Memory[]): string =>
  memories.map(({ id: _, ...memory }) => `${JSON.stringify(memory)}\n`).join('');

/** Parses an export. Throws an error that gives the number of the first invalid line. */
export function parseMemoryExport(text: string, now: number): UnsavedMemory[] {
  return text.split('\n').flatMap((line, index) => {
    try {
      return line.trim() ? parseExportLine(line.trim(), now) : [];
    } catch (error) {
      const cause = error instanceof SyntaxError ? 'expected one JSON object on each line' : getErrorMessage(error);
      throw new HeadroomError('invalid_request', `Nothing was imported. Line ${index + 1}: ${cause}`);
    }
  });
}

/** Database and data frame exports write `null` for a missing field. */
const reviveNullAsUndefined = (_key: string, value: unknown): unknown => value ?? undefined;

function parseExportLine(line: string, now: number): UnsavedMemory {
  const fields = validateInput(lineSchema, JSON.parse(line, reviveNullAsUndefined));
  const { scope, owner, importance = DEFAULT_IMPORTANCE, createdAt = now, updatedAt = createdAt } = fields;
  return { ...fields, owner: resolveMemoryOwner(scope, owner), importance, createdAt, updatedAt };
}
