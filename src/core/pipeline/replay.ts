// Selects the stored record that a result is sent with.
import { createFeatureRecord } from '../store/feature-state.ts';
import type { CompressionRecord } from '../store/types.ts';
import type { ConversationState } from './conversation-state.ts';
import type { RecordsByKey } from './record-cache.ts';
import type { RecordKeys } from './record-keys.ts';
import type { CompressionPolicy } from './types.ts';

/** The records that a result without its own may inherit. */
export interface InheritedRecords {
  records: CompressionRecord[];
  /** Whether they may be another conversation's, in which case the current policy must allow them. */
  isUncertain: boolean;
}

/**
 * Returns the record to replay, whatever the request now offers. Returns `undefined` only if every record refers to
 * text that is no longer in the request, which means that the client has already changed the prefix.
 */
export function selectReplayRecord(
  records: readonly CompressionRecord[],
  state: ConversationState,
  { retrievable, allowBackReferences }: CompressionPolicy,
): CompressionRecord | undefined {
  const candidates = records.filter((record) => state.containsDependencies(record));
  if (candidates.length < 2) return candidates[0];
  // Format 1 added a variant for requests without the retrieve tool, or with server-side clearing.
  const fitsRequest = ({ needsRetrieve, reliesOn, isReplacement }: CompressionRecord): boolean =>
    !isReplacement && (retrievable || !needsRetrieve) && (allowBackReferences || reliesOn.length === 0);
  return candidates.findLast(({ isOverride }) => isOverride) ?? candidates.find(fitsRequest) ?? candidates[0];
}

/** Whether a new result could have been compressed to `record` under `policy`. */
export function isAllowedByPolicy(
  { text, kind, needsRetrieve }: CompressionRecord,
  policy: CompressionPolicy,
): boolean {
  if (text === undefined) return true;
  if (policy.isBypassed || policy.level === 'observe') return false;
  if (!needsRetrieve) return true;
  return policy.retrievable && (kind === 'code' ? policy.level === 'aggressive' : policy.level !== 'lossless');
}

/**
 * Finds the records of the parent conversation, or of format 1, for each of `unknownResults`. A result after the
 * model's last turn has `isOld` unset, and can inherit only from format 1.
 */
export async function findInheritedRecords(
  unknownResults: readonly { keys: RecordKeys; isOld: boolean }[],
  loadRecords: (keys: string[]) => Promise<RecordsByKey>,
): Promise<Map<RecordKeys, InheritedRecords>> {
  if (unknownResults.length === 0) return new Map();
  const listAliasKeys = ({ keys: { aliasKeys = {} }, isOld }: (typeof unknownResults)[number]): string[] =>
    isOld ? [aliasKeys.history, aliasKeys.afterPrevious, aliasKeys.beforeNext].flatMap((key) => key ?? []) : [];
  const aliases = await loadRecords(unknownResults.flatMap(listAliasKeys));
  const resolveAlias = (aliasKey: string): string => aliases.get(aliasKey)?.at(-1)?.text ?? '';
  const recordsByKey = await loadRecords(
    unknownResults
      .flatMap((result) => [...listAliasKeys(result).map(resolveAlias), result.keys.sharedKey ?? ''])
      .filter(Boolean),
  );

  const inherited = new Map<RecordKeys, InheritedRecords>();
  for (const result of unknownResults) {
    const { keys, isOld } = result;
    const sources = [
      ...listAliasKeys(result).map((key) => ({ key: resolveAlias(key), isUncertain: key !== keys.aliasKeys?.history })),
      { key: keys.sharedKey ?? '', isUncertain: !isOld },
    ];
    const source = sources.find(({ key }) => recordsByKey.get(key)?.length);
    if (source) inherited.set(keys, { records: recordsByKey.get(source.key) ?? [], isUncertain: source.isUncertain });
  }
  return inherited;
}

/** Returns the aliases of a result. Of conversations that share an alias, the latest has it. */
export function createAliasRecords(
  { key, aliasKeys }: RecordKeys,
  previous: RecordKeys | undefined,
): CompressionRecord[] {
  if (!aliasKeys && !previous?.aliasKeys) return [];
  const targets = [
    [aliasKeys?.history, key],
    [aliasKeys?.afterPrevious, key],
    [previous?.aliasKeys?.beforeNext, previous?.key],
  ];
  return targets.flatMap(([aliasKey, targetKey = '']) =>
    aliasKey ? { ...createFeatureRecord(aliasKey, 'alias', targetKey), id: targetKey } : [],
  );
}
