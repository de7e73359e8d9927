import { rmSync } from 'node:fs';
import { HeadroomError } from '../../core/errors.ts';
import type { AppliedLever, OptimizerSettings } from '../../core/optimize/types.ts';
import { toObject, tryParseJson } from '../../core/util/json.ts';
import { readJournal } from '../agents/journal.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { readFileIfExists, writeFileAtomically } from '../platform/files.ts';

function readStoredLevers(paths: DataPaths): AppliedLever[] {
  const levers = tryParseJson(readFileIfExists(paths.appliedLevers) ?? '[]');
  if (Array.isArray(levers) && levers.every((lever) => toObject(lever).change && toObject(lever).forecast))
    return levers;
  const fix = 'Delete it. The changes stay, and `headroom uninstall` still reverts those to your agents.';
  throw new HeadroomError('settings', `${paths.appliedLevers} is corrupt. ${fix}`);
}

/** Reads the levers that are in effect. A stored one is not if its change was since replaced or reverted. */
export const readAppliedLevers = (paths: DataPaths, settings: OptimizerSettings): AppliedLever[] =>
  readStoredLevers(paths).filter(({ change }) => {
    if (change.type === 'setting') return settings[change.key] === change.value;
    const desiredState = readJournal(paths, change.agent)?.wish;
    return change.type === 'hide-items' ? desiredState?.hiddenItems : desiredState?.longCacheTtl;
  });

/** Stores `lever` under `id`, or without `lever` removes what is stored under it. */
export function storeLever(paths: DataPaths, id: string, lever?: AppliedLever): void {
  const levers = [...readStoredLevers(paths).filter((other) => other.id !== id), ...(lever ? [lever] : [])];
  if (levers.length === 0) rmSync(paths.appliedLevers, { force: true });
  else writeFileAtomically(paths.appliedLevers, JSON.stringify(levers));
}
