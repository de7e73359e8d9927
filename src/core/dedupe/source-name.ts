import type { ReferenceSource } from './types.ts';

/** The source name in a back-reference whose source is that of the previous back-reference. */
export const SAME_CALL_TEXT = 'that same call';

/**
 * Returns the name of `source` in a back-reference, and the sources that the name depends on: "the 2nd Read of app.ts"
 * is valid only while the first is also in the request.
 */
export function describeSource(
  source: ReferenceSource,
  sources: readonly ReferenceSource[],
): { name: string; dependencies: ReferenceSource[] } {
  const sameLabelSources = sources.filter(
    ({ label, isWrite }) => label === source.label && !isWrite === !source.isWrite,
  );
  const callIds = [...new Set(sameLabelSources.map(({ callId }) => callId))];
  const qualifier = callIds.length === 1 ? 'earlier' : formatOrdinal(callIds.indexOf(source.callId) + 1);
  return {
    name: `${source.isWrite ? 'your' : 'the'} ${qualifier} ${source.label}`,
    dependencies: sameLabelSources.slice(0, sameLabelSources.indexOf(source) + 1),
  };
}

function formatOrdinal(position: number): string {
  const isTeen = Math.floor(position / 10) % 10 === 1;
  return position + ((isTeen ? undefined : ['th', 'st', 'nd', 'rd'][position % 10]) ?? 'th');
}
