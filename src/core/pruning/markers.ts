// What the model reads in place of cleared results, and the originals that it leads to.
import { formatMarker, formatRetrieveCall } from '../pipeline/markers.ts';

import type { Original } from '../store/types.ts';
import { hashText } from '../util/hash.ts';

const HASH_VARIABLE = '{hash}';

export const PLACEHOLDER_TEMPLATE = formatMarker(`old result cleared. ${formatRetrieveCall(HASH_VARIABLE)}`);

export const formatPlaceholder = (template: string, hash: string): string => template.replace(HASH_VARIABLE, hash);

/** It stays true if the provider later stops clearing, because the text cannot be withdrawn. */
export const formatIndexNote = (indexHash: string): string =>
  formatMarker(
    `If you need an earlier tool result that was cleared, its hash is listed by ${formatRetrieveCall(indexHash)}`,
  );

/** Creates the original that lists the label and hash of each of the `clearedOriginals`. */
export function createIndexOriginal(clearedOriginals: readonly Original[]): Original {
  const lines = clearedOriginals.map(({ label, hash }) => `${label || 'tool call'}: hash=${hash}`);
  const text = ['Earlier tool results, oldest first. Retrieve one by its hash.', ...lines].join('\n');
  return { hash: hashText(text), text, label: 'Index of cleared results' };
}
