import type { VolatileKind } from './volatile-values.ts';

export type CacheMissCause = 'expired' | 'model' | 'tools' | 'system' | 'history' | 'headroom' | 'unknown';

/** A change in a prompt that invalidates the provider's cache. Stored as JSON, so the property names must not change. */
export interface CacheBreaker {
  kind: VolatileKind | 'text' | 'tool-order' | 'tool-set' | 'tool-declaration' | 'history';
  /** One-based line number in the system prompt. */
  line?: number;
}

const MOVE_TO_END_FIX = 'Move it to the end of the last message.';

const BREAKER_DESCRIPTIONS: Record<CacheBreaker['kind'], [what: string, fix: string]> = {
  time: ['A time', MOVE_TO_END_FIX],
  date: ['A date', MOVE_TO_END_FIX],
  uuid: ['A UUID', MOVE_TO_END_FIX],
  'request-id': ['A request id', MOVE_TO_END_FIX],
  text: ['The system prompt’s wording', 'Keep it fixed, and put what changes in a later message.'],
  'tool-order': ['The order of the tools', 'Sort them by name.'],
  'tool-set': ['The set of tools', 'Declare every tool from the first request.'],
  'tool-declaration': ['A tool’s description or schema', 'Keep changing values out of declarations.'],
  history: ['An earlier message', 'Only add to the end of the history.'],
};

/** Returns a description of the change and its suggested fix. */
export function describeCacheBreaker({ kind, line }: CacheBreaker): { what: string; fix: string } {
  const [what, fix] = BREAKER_DESCRIPTIONS[kind];
  return { what: line === undefined ? what : `${what} on line ${line} of the system prompt`, fix };
}
