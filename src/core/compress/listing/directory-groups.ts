import { splitRangeByKey } from '../shared/line-ranges.ts';
import { formatDirectoryLine } from '../shared/paths.ts';
import type { CharRange, OmittedSegment, Segment } from '../types.ts';

/** Adjacent entries with the same status and directory. */
export interface DirectoryGroup {
  status: string;
  directory: string;
  entries: (PathEntry & { span: CharRange })[];
}

export interface PathEntry {
  /** The git status prefix, including its trailing space. */
  status: string;
  path: string;
}

/** Fewer names cost less than an omission marker. */
const MIN_OMITTED_NAMES = 5;
const MAX_TITLE_COUNT = 4;
const MAX_TITLE_DEPTH = 12;

/** A directory that lost names says so on its line. Adjacent directories that lost all share one marker. */
export function formatGroups(
  groups: DirectoryGroup[],
  omittedPaths: Set<string>,
  applyAlias: (path: string) => string,
  formatName: (path: string) => string,
): Segment[] {
  const isOmitted = ({ path }: PathEntry): boolean => omittedPaths.has(path);
  const ranges = splitRangeByKey({ from: 0, to: groups.length }, (index) => groups[index]?.entries.every(isOmitted));
  return ranges.flatMap(({ from, to, key: isRangeOmitted }) => {
    const members = groups.slice(from, to);
    const entries = members.flatMap((group) => group.entries);
    if (isRangeOmitted && entries.length >= MIN_OMITTED_NAMES) return omitEntries(entries, listTopDirectories(members));
    return members.flatMap((group): Segment[] => {
      const omittedEntries = group.entries.filter(isOmitted);
      const isTruncated = omittedEntries.length >= MIN_OMITTED_NAMES;
      const keptEntries = isTruncated ? group.entries.filter((entry) => !isOmitted(entry)) : group.entries;
      const names = keptEntries.map(({ path }) => formatName(path));
      const text = group.status + formatDirectoryLine(applyAlias(group.directory), names) + (isTruncated ? ' ' : '');
      const line: Segment = {
        type: 'shown',
        text,
        scatteredSpans: keptEntries.map(({ span }) => span),
        reason: 'name',
      };
      return isTruncated ? [line, { ...omitEntries(omittedEntries), inline: true }] : [line];
    });
  });
}

const omitEntries = (entries: DirectoryGroup['entries'], titles?: string[]): OmittedSegment => ({
  type: 'gap',
  rule: { name: 'ranked', titles },
  count: entries.length,
  unit: 'name',
  scatteredSpans: entries.map(({ span }) => span),
});

/** Returns the directories of `groups`, cut to the deepest level at which they are few. */
function listTopDirectories(groups: DirectoryGroup[]): string[] {
  let directories = [...new Set(groups.map(({ directory }) => directory))];
  for (let depth = MAX_TITLE_DEPTH; depth > 0 && directories.length > MAX_TITLE_COUNT; depth--)
    directories = [...new Set(directories.map((directory) => directory.split(/(?<=[/\\])/, depth).join('')))];
  return directories.filter(Boolean).slice(0, MAX_TITLE_COUNT);
}
