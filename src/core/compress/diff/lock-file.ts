import type { Lines } from '../../text/lines.ts';
import { appendToGroup } from '../../util/collections.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import { type LineRange, splitRangeByKey } from '../shared/line-ranges.ts';
import { formatRelease, isReleaseMetadata, type LockEntry, parseLockEntries } from '../shared/lock-entry.ts';
import type { Segment } from '../types.ts';
import { type Hunk, isChangedLine } from './parse.ts';

type Sign = '-' | '+';

interface SideLine {
  /** The index of the line in the payload. */
  index: number;
  /** Without its sign. */
  text: string;
  isChanged: boolean;
  /** What the package's heading says in its place. */
  role?: 'release' | 'registry';
}

/** A package as the old or the new side of the diff has it. */
interface SideEntry extends LockEntry {
  sign: Sign;
  lines: SideLine[];
}

const LEGEND = 'lock file: each changed package, then its lines other than checksums, dependency ranges and the like';

/**
 * Summarizes a lock file's `hunks` as one heading per changed package: `qs 6.7.0 → 6.14.0`. Changed lines that no
 * heading accounts for stay. Returns `undefined` if no package's version or registry changed.
 */
export function summarizeLockFileDiff(hunks: Hunk[], lines: Lines): Segment[] | undefined {
  const entriesByName = new Map<string, SideEntry[]>();
  const segments: Segment[] = [createNoteSegment(LEGEND)];
  const shownLines = new Set<number>();
  const showLine = (index: number): Segment => {
    shownLines.add(index);
    return createTextSegment(lines, index, index + 1, 'change');
  };

  for (const hunk of hunks) {
    const entries = [...parseSide(hunk, '-'), ...parseSide(hunk, '+')];
    for (const entry of entries) appendToGroup(entriesByName, entry.name, entry);
    const outsideLines = findLinesOutsideEntries(hunk, entries, lines);
    // The header is the only location of a line whose package is not in the hunk.
    if (outsideLines.length > 0) segments.push(showLine(hunk.from));
    for (const index of outsideLines) segments.push(showLine(index));
  }
  let hasReleaseChange = false;
  for (const [name, entries] of entriesByName) {
    const change = describeReleaseChange(name, entries);
    hasReleaseChange ||= change !== undefined;
    const unnamedLines = findUnnamedLines(entries);
    if (!change && unnamedLines.length === 0) continue;
    const versions = new Set(unnamedLines.map(({ entry }) => entry.version));
    segments.push({ type: 'shown', text: change ?? `${name} ${[...versions].join(', ')}` });
    let describedVersion: string | undefined;
    for (const { entry, line } of unnamedLines) {
      // With several versions of one package, the heading alone does not say which one a line belongs to.
      if (entries.length > 2 && entry.version !== describedVersion)
        segments.push({ type: 'shown', text: ` in ${entry.version}:` });
      describedVersion = entry.version;
      shownLines.add(line.index);
      const [start, end] = lines.getRange(line.index);
      segments.push({ type: 'shown', text: `${entry.sign} ${line.text.trim()}`, scatteredSpans: [[start, end]] });
    }
  }
  if (!hasReleaseChange) return undefined;
  const omittedSpans = hunks
    .flatMap(listLineIndexes)
    .filter((index) => !shownLines.has(index))
    .map((index) => lines.getRange(index));
  return [
    ...segments,
    { type: 'gap', rule: { name: 'ranked' }, count: omittedSpans.length, unit: 'line', scatteredSpans: omittedSpans },
  ];
}

/** Parses the old (`-`) or new (`+`) side of `hunk` on its own, because git pairs lines of unrelated packages. */
function parseSide({ from, body }: Hunk, sign: Sign): SideEntry[] {
  const sideLines = body.flatMap((line, offset): SideLine | [] =>
    line[0] === sign || line[0] === ' '
      ? { index: from + 1 + offset, text: line.slice(1), isChanged: line[0] === sign }
      : [],
  );
  return parseLockEntries(sideLines.map(({ text }) => text)).map((entry) => {
    const roles = new Map<number | undefined, SideLine['role']>([
      [entry.from, 'release'],
      [entry.versionLine, 'release'],
      [entry.registryLine, 'registry'],
    ]);
    const entryLines = sideLines
      .slice(entry.from, entry.to)
      .map((line, offset) => ({ ...line, role: roles.get(entry.from + offset) }));
    return { ...entry, sign, lines: entryLines };
  });
}

/** Returns the lines of `hunk` in each run outside `entries` that has a change with content. */
function findLinesOutsideEntries({ from, to }: Hunk, entries: SideEntry[], lines: Lines): number[] {
  const entryLines = new Set(entries.flatMap((entry) => entry.lines.map(({ index }) => index)));
  const isContentChange = (line: string): boolean => isChangedLine(line) && /\w/.test(line.replace('[[package]]', ''));
  return splitRangeByKey({ from: from + 1, to }, (index) => entryLines.has(index))
    .filter((run) => !run.key && lines.all.slice(run.from, run.to).some(isContentChange))
    .flatMap(listLineIndexes);
}

const listLineIndexes = ({ from, to }: LineRange): number[] =>
  Array.from({ length: to - from }, (_, offset) => from + offset);

function describeReleaseChange(name: string, entries: SideEntry[]): string | undefined {
  const [before, after] = (['-', '+'] as const).map(
    (sign) => new Set(entries.filter((entry) => entry.sign === sign).map(formatRelease)),
  ) as [Set<string>, Set<string>];
  const [removed, added] = [before.difference(after), after.difference(before)].map((set) => [...set].join(', '));
  if (removed && added) return `${name} ${removed} → ${added}`;
  return removed || added ? `${removed ? 'removed' : 'added'} ${name} ${removed || added}` : undefined;
}

/** Returns the lines of one package's `entries` whose change its heading does not account for. */
function findUnnamedLines(entries: SideEntry[]): { entry: SideEntry; line: SideLine }[] {
  // Keys for what each side has, by release, by version and overall.
  const keys = new Set(
    entries.flatMap((entry) => [
      `${entry.sign}version ${entry.version}`,
      `${entry.sign}release ${formatRelease(entry)}`,
      `${entry.sign}entry ${joinFields(entry)}`,
      ...entry.lines.map(({ text }) => `${entry.sign}line ${normalizeLine(text)}`),
    ]),
  );
  return entries.flatMap((entry) => {
    const isOnOtherSide = (key: string): boolean => keys.has((entry.sign === '+' ? '-' : '+') + key);
    const hasSameFields = isOnOtherSide(`entry ${joinFields(entry)}`);
    const isSameVersion = isOnOtherSide(`version ${entry.version}`);
    const isSameRegistry = isOnOtherSide(`release ${formatRelease(entry)}`);
    const isUnnamed = ({ text, isChanged, role }: SideLine): boolean => {
      const isNewText = !isOnOtherSide(`line ${normalizeLine(text)}`);
      if (role === 'registry') return isSameRegistry && isNewText;
      // Only a new version explains a new checksum or new dependencies.
      if (isSameVersion) return isChanged && !hasSameFields && /\w/.test(text);
      return !role && isNewText && !isReleaseMetadata(text);
    };
    return entry.lines.filter(isUnnamed).map((line) => ({ entry, line }));
  });
}

const normalizeLine = (text: string): string => text.trim().replace(/,$/, '');
const joinFields = ({ lines }: SideEntry): string =>
  lines.flatMap(({ text, role }) => (role === 'registry' ? [] : normalizeLine(text))).join('\n');
