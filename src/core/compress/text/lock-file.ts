import { extractSearchTerms } from '../../text/bm25.ts';
import type { Lines } from '../../text/lines.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import { applyRewrites, type LineRewrite } from '../shared/line-ranges.ts';
import { formatRelease, isReleaseMetadata, type LockEntry, parseLockEntries } from '../shared/lock-entry.ts';
import type { CharRange, CompressorContext, Segment } from '../types.ts';

const PACKAGE_NAME = /\w(?:[\w.-]*\w)?/g;
const MIN_ENTRY_COUNT = 20;
const SOURCE_FIELD = /^\s*"?(resolved|resolution|source|url|git|rev|revision|(resolved_)?reference)\b/;
const CONTENT_CHARACTER = /[\p{L}\p{N}]/u;
const TOML_ENTRY_HEADER = /^\[\[package\]\]\s*$/;

/**
 * Reduces each package of a large lock file to its name, its version and any source other than a public registry.
 * Packages that `query` names and lines outside any package, such as the direct dependencies, stay.
 */
export function compressLockFile(lines: Lines, { query, allowedRules }: CompressorContext): Segment[] | undefined {
  if (!allowedRules.includes('ranked')) return undefined;
  const queryWords = new Set(query.toLowerCase().match(PACKAGE_NAME));
  const isInQuery = (word: string): boolean => queryWords.has(word) && extractSearchTerms(word).length > 0;
  const entries = parseLockEntries(lines.all).filter(({ name }) => !splitScopeAndName(name).some(isInQuery));
  if (entries.length < MIN_ENTRY_COUNT) return undefined;

  const omittedSpans: CharRange[] = [];
  let nextLine = 0;
  const rewrites = entries.map((entry): LineRewrite => {
    const from = entry.from - Number(entry.from > nextLine && TOML_ENTRY_HEADER.test(lines.all[entry.from - 1] ?? ''));
    // Closing brackets belong to the entry.
    let { to } = entry;
    while (to < lines.length && !CONTENT_CHARACTER.test(lines.all[to] ?? '')) to++;
    nextLine = to;
    const segments: Segment[] = [{ type: 'shown', text: `${entry.name} ${formatRelease(entry)}` }];
    for (let index = from; index < to; index++) {
      if (isUnnamedSource(lines, entry, index)) segments.push(createTextSegment(lines, index, index + 1, 'source'));
      else omittedSpans.push(lines.getRange(index));
    }
    return { from, to, segments };
  });
  return [
    createNoteSegment('lock file: packages are reduced to name, version and any source but a public registry'),
    ...applyRewrites(lines, rewrites),
    { type: 'gap', rule: { name: 'ranked' }, count: omittedSpans.length, unit: 'line', scatteredSpans: omittedSpans },
  ];
}

function isUnnamedSource(lines: Lines, { registryLine }: LockEntry, index: number): boolean {
  const line = lines.all[index] ?? '';
  return index !== registryLine && SOURCE_FIELD.test(line) && !isReleaseMetadata(line);
}

const splitScopeAndName = (path: string): string[] =>
  path
    .toLowerCase()
    .split('/')
    .slice(-2)
    .map((segment) => segment.replace(/^@/, ''));
