import { getErrorMessage, HeadroomError } from '../../../core/errors.ts';
import type { CompressionRecord, Original } from '../../../core/store/types.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { withStore } from '../../platform/databases.ts';

export interface SaveTaskInput {
  paths: DataPaths;
  records: readonly CompressionRecord[];
  originals: readonly Original[];
}

/** Saves through a separate connection, for originals that are too large to serialize on the main thread. */
export function saveToStore({ paths, records, originals }: SaveTaskInput): Promise<CompressionRecord[]> {
  return withStore(paths, (store) => store.save(records, originals)).catch((error) => {
    throw new HeadroomError('store', getErrorMessage(error));
  });
}
