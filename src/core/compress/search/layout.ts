import { createNoteSegment } from '../segments.ts';
import type { LineRewrite } from '../shared/line-ranges.ts';
import {
  createDirectoryAliases,
  formatDirectoryLine,
  getDirectoryPrefix,
  groupNamesByDirectory,
} from '../shared/paths.ts';
import type { Segment } from '../types.ts';
import { createDuplicateFileFinder } from './duplicates.ts';
import { countMatches, formatSearchRows, isRowTruncated, ROW_SYNTAX, type SearchFormatState } from './format-rows.ts';
import type { FileMatches } from './group-by-file.ts';
import {
  createOmittedMatchesSegment,
  formatLineNumbers,
  formatMatchCounts,
  type OmittedRows,
} from './omitted-matches.ts';
import type { SearchMatchLine } from './parse-rows.ts';

/**
 * Formats each file's path once, followed by its rows. Omitted matches are located next to the path, or after the last
 * file if the file has no shown rows. They share one omission, since a marker costs as much as a match.
 */
export function formatSearchResults(files: FileMatches[], state: SearchFormatState): LineRewrite[] {
  const { lines, keptRows, keepsLocations = false } = state;
  const isShown = (row: SearchMatchLine): boolean => keptRows?.has(row) ?? true;
  const getOmission = (file: FileMatches): OmittedRows => ({ file, rows: file.rows.filter((row) => !isShown(row)) });
  const getIdentifiers = ({ file }: OmittedRows): string[] => state.identifiers?.get(file) ?? [];
  const isOmittedFile = ({ path, rows }: FileMatches): boolean => path !== '' && !rows.some(isShown);
  const omissions = files.map(getOmission).filter(({ rows }) => rows.length > 0);
  const omittedFiles = omissions.filter(({ file }) => isOmittedFile(file));
  const listsLineNumbers = keepsLocations && omissions.every(({ rows }) => rows.every((row) => row.number));
  const omittedEntries = listsLineNumbers
    ? omittedFiles.map(({ file, rows }) => `${file.path}:${formatLineNumbers(rows)}`)
    : formatMatchCounts(omittedFiles, keepsLocations);
  const headings = files.flatMap((file) => (isOmittedFile(file) ? [] : file.path));
  const { notes, applyAlias } = createDirectoryAliases([
    ...headings,
    ...new Set(omittedEntries.map(getDirectoryPrefix)),
  ]);
  const findDuplicateFile = createDuplicateFileFinder((row) => isRowTruncated(row, state), applyAlias);

  function formatHeading(omission: OmittedRows): Segment[] {
    const { file, rows } = omission;
    const otherMatches = listsLineNumbers ? `also at ${formatLineNumbers(rows)}` : `+${countMatches(rows)}`;
    const suffix = countMatches(rows) > 0 ? ` (${[otherMatches, ...getIdentifiers(omission)].join(' ')})` : '';
    const text = (applyAlias(file.path) + suffix).trimStart();
    const span = file.path ? lines.getRange(file.from) : undefined;
    return text ? [{ type: 'shown', text, span, syntax: ROW_SYNTAX, reason: 'file' }] : [];
  }

  function formatFile(file: FileMatches): Segment[] {
    const heading = formatHeading(getOmission(file));
    const rows = file.rows.filter(isShown);
    const duplicateNote = findDuplicateFile(file, rows);
    if (duplicateNote)
      return [
        ...heading,
        { ...createNoteSegment(duplicateNote, lines.getRange(file.from, file.to)), syntax: ROW_SYNTAX },
      ];
    return [...heading, ...formatSearchRows(rows, countMatches(file.rows) < file.rows.length, state)];
  }

  const rewrites = files.map((file) => ({ ...file, segments: isOmittedFile(file) ? [] : formatFile(file) }));
  const suffixLegend = listsLineNumbers ? '(also at …): lines of its other matches' : '(+N …): N more in that file';
  const legend =
    omissions.length > 0 ? `selected matches by file; ${suffixLegend}, and names they hold` : 'matches by file';
  rewrites[0]?.segments.unshift(createNoteSegment(legend), ...notes);
  if (omissions.length > 0) {
    const entries = formatOmittedFiles(omittedFiles, omittedEntries.map(applyAlias), listsLineNumbers);
    const omission = createOmittedMatchesSegment(omissions, omittedFiles.flatMap(getIdentifiers), lines);
    rewrites.at(-1)?.segments.push(...entries, omission);
  }
  return rewrites;
}

function formatOmittedFiles(omissions: readonly OmittedRows[], entries: string[], hasLineNumbers: boolean): Segment[] {
  if (omissions.length === 0) return [];
  if (entries.length === 0)
    return [createNoteSegment(`${new Set(omissions.map(({ file }) => file.path)).size} other files match`)];
  const text = groupNamesByDirectory(entries)
    .map(([directory, names]) => formatDirectoryLine(directory, names))
    .join('\n');
  const legend = `other files, as name:${hasLineNumbers ? 'lines' : 'match count'}`;
  return [createNoteSegment(legend), { type: 'shown', text, reason: 'location' }];
}
