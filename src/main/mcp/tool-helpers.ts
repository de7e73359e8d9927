import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { toObject } from '../../core/util/json.ts';

/** Agents run a tool with these annotations without asking for permission. */
export const READ_ONLY_ANNOTATIONS = { readOnlyHint: true, openWorldHint: false };

/**
 * Declares the same arguments as `schema`, but coerces the values that models often send: `null` for an unused
 * argument, `lines: 5` and `page: "2"`. A validation error would cost the agent a turn.
 */
export function createLenientSchema<Schema extends z.ZodObject>(schema: Schema): z.ZodType<z.output<Schema>> {
  const { properties = {} } = z.toJSONSchema(schema, { io: 'input' });
  const coerceArgument = ([name, value]: [string, unknown]): [string, unknown] => {
    const expectsString = toObject(properties[name]).type === 'string';
    if (typeof value === 'number' && expectsString) return [name, String(value)];
    if (typeof value === 'string' && !expectsString && /^\d*\.?\d+$/.test(value)) return [name, Number(value)];
    return [name, value ?? undefined];
  };
  return z.preprocess((input) => Object.fromEntries(Object.entries(toObject(input)).map(coerceArgument)), schema);
}

export const createTextResult = (...texts: (string | undefined)[]): CallToolResult => ({
  content: texts.flatMap((text) => (text ? { type: 'text', text } : [])),
});
