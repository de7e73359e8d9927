import * as z from 'zod';
import { HeadroomError } from '../errors.ts';

/** Parses `value` with `schema`, or throws an `invalid_request` error that names the invalid field. */
export function validateInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error)
    throw new HeadroomError('invalid_request', z.prettifyError(error).replace(/\s+/g, ' ').replaceAll('✖ ', ''));
  return data;
}
