import * as z from 'zod';
import { MEMORY_SCOPES } from './types.ts';

const MAX_CONTENT_CHARS = 2000;
export const DEFAULT_IMPORTANCE = 0.5;

const nameSchema = z.string().trim().max(200);

export const memoryContentSchema = z
  .string()
  .trim()
  .min(1, 'a memory cannot be empty')
  .max(MAX_CONTENT_CHARS, `a memory must have at most ${MAX_CONTENT_CHARS} characters`);

const scopeSchema = z.string().toLowerCase().pipe(z.enum(MEMORY_SCOPES));

export const memoryInputSchema = z.object({
  content: memoryContentSchema,
  scope: scopeSchema.default('user'),
  owner: nameSchema.optional(),
  topic: nameSchema.toLowerCase().optional(),
  importance: z.number().min(0).max(1).optional(),
});

export const memoryUpdateSchema = memoryInputSchema
  .pick({ content: true, topic: true, importance: true })
  .partial()
  .refine(
    (change) => Object.values(change).some((value) => value !== undefined),
    'Specify a new text, topic or importance.',
  );

const positiveIntegerSchema = z.coerce.number().int().positive();
export const memoryPageSchema = z.object({
  limit: positiveIntegerSchema.default(50),
  before: positiveIntegerSchema.optional(),
  scope: scopeSchema.optional(),
});

export type MemoryInput = z.output<typeof memoryInputSchema>;
export type MemoryPageQuery = z.output<typeof memoryPageSchema>;
export type MemoryUpdate = z.output<typeof memoryUpdateSchema>;
