import { crc32 } from 'node:zlib';
import { getEntryContent, takeEntriesUntil } from '../wire/entries.ts';
import type { Conversation } from '../wire/types.ts';
import type { CacheBreaker } from './miss-causes.ts';
import { findVolatileValues, removeVolatileValues, type VolatileValue } from './volatile-values.ts';

/** Volatile values beyond this count are hashed with the text. */
const MAX_TRACKED_VALUES = 40;
/** Claude Code starts its system prompt with this variable line, which the provider strips. */
export const BILLING_HEADER_LINE = /^x-anthropic-billing-header:.*/;

/**
 * Hashes of a request's tools and system prompt, which identify a change without containing any text. Stored as JSON,
 * so the property names must not change.
 */
export interface PrefixFingerprint {
  toolNames: number;
  toolOrder: number;
  toolDeclarations: number;
  text: number;
  values: (Pick<VolatileValue, 'kind' | 'line'> & { print: number })[];
}

export function getSystemPrompt({ entries }: Pick<Conversation, 'entries'>): string {
  return takeEntriesUntil(entries, ({ type }) => type !== 'system')
    .map(getEntryContent)
    .filter(Boolean)
    .join('\n')
    .replace(BILLING_HEADER_LINE, '');
}

export function computePrefixFingerprint(conversation: Conversation): PrefixFingerprint {
  const system = getSystemPrompt(conversation);
  const names = conversation.tools.map(({ name }) => name);
  // Clients put `cache_control` on the last tool, so it moves when the order changes.
  const declarations = conversation.tools.map(({ declaration }) =>
    JSON.stringify({ ...declaration, cache_control: undefined }),
  );
  const values = findVolatileValues(system);
  const untrackedValues = values.slice(MAX_TRACKED_VALUES).map(({ value }) => value);
  return {
    toolNames: crc32(names.toSorted().join()),
    toolOrder: crc32(names.join()),
    toolDeclarations: crc32(declarations.sort().join()),
    text: crc32(removeVolatileValues(system) + untrackedValues.join()),
    values: values.slice(0, MAX_TRACKED_VALUES).map(({ kind, line, value }) => ({ kind, line, print: crc32(value) })),
  };
}

/** Lists the differences between the prefixes of two consecutive requests. Each one alone invalidates the cache. */
export function diffPrefixFingerprints(before: PrefixFingerprint, after: PrefixFingerprint): CacheBreaker[] {
  const breakers: CacheBreaker[] = [];
  if (before.toolNames !== after.toolNames) breakers.push({ kind: 'tool-set' });
  else {
    if (before.toolOrder !== after.toolOrder) breakers.push({ kind: 'tool-order' });
    if (before.toolDeclarations !== after.toolDeclarations) breakers.push({ kind: 'tool-declaration' });
  }
  if (before.text !== after.text || before.values.length !== after.values.length)
    return [...breakers, { kind: 'text' }];
  const changed = after.values.filter(({ print: hash }, index) => hash !== before.values[index]?.print);
  const distinct = new Map(changed.map(({ kind, line }) => [`${kind} ${line}`, { kind, line }]));
  return [...breakers, ...distinct.values()];
}
