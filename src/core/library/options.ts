import { inspect } from 'node:util';
import { LEVELS } from '../compress/types.ts';
import { HeadroomError } from '../errors.ts';
import type { MessageOptions } from './types.ts';

/** Validates options at run time, for callers without type checking. */
export function validateMessageOptions({ level, neverTouch, tokenBudget, keepTurns }: MessageOptions): void {
  const throwInvalidOption = (name: string, expected: string, value: unknown): never => {
    throw new HeadroomError('invalid_request', `${name} must be ${expected}, got ${inspect(value)}.`);
  };
  if (level !== undefined && !LEVELS.includes(level)) throwInvalidOption('level', `one of ${LEVELS.join(', ')}`, level);
  if (neverTouch && !Array.isArray(neverTouch)) throwInvalidOption('neverTouch', 'an array of tool names', neverTouch);
  if (tokenBudget !== undefined && !(tokenBudget > 0))
    throwInvalidOption('tokenBudget', 'a number above 0', tokenBudget);
  if (keepTurns !== undefined && !(Number.isInteger(keepTurns) && keepTurns >= 0))
    throwInvalidOption('keepTurns', 'a non-negative integer', keepTurns);
}
