import type { Lines } from '../../text/lines.ts';
import { countByFrequency } from '../../util/collections.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite } from '../shared/line-ranges.ts';
import type { CompressorContext } from '../types.ts';

const LONG_FORMAT_LINE =
  /^(?<mode>[-dlpsbc][-rwxsStT]{9}[@+.]?) +(?<links>\d+) +(?<owner>\S+(?: +\S+)?) +(?<size>\d[\d.,]*[BKMGTP]?) +(?<date>\S+ +\S+ +(?:\d\d:\d\d|\d{4})|\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+ [-+]\d{4})?) (?<name>.+)$/;
const MAX_LINE_CHARS = 1000;
const MIN_ENTRY_COUNT = 8;
const METADATA_COLUMNS = ['mode', 'links', 'owner', 'date'] as const;

type MetadataColumns = Record<(typeof METADATA_COLUMNS)[number], string>;
type LongFormatEntry = MetadataColumns & { size: string; name: string };

/**
 * Rewrites `ls -l` output: every name and size, and other columns only where they differ from the most frequent value.
 */
export function rewriteLongListings(lines: Lines, { isVerbatim, callInfo }: CompressorContext): LineRewrite[] {
  if (isVerbatim && !callInfo.programs.some((program) => /^ls\b/.test(program))) return [];
  const runs = findLineRuns(lines, 1, parseEntry);
  const entries = runs.flatMap((run) => run.rows);
  if (entries.length < MIN_ENTRY_COUNT) return [];
  const directoryDefaults = computeDefaultColumns(entries.filter(isDirectory));
  const fileDefaults = computeDefaultColumns(entries.filter((entry) => !isDirectory(entry)));
  const descriptions = [
    fileDefaults && `files are ${formatColumns(fileDefaults)}`,
    directoryDefaults && `folders/ are ${formatColumns(directoryDefaults)}`,
  ];
  const legend = createNoteSegment(
    `size and name; unless a line says otherwise, ${descriptions.filter(Boolean).join(' and ')}`,
  );
  return runs.map(({ from, to, rows }, index) => {
    const text = rows
      .map((entry) => formatEntry(entry, isDirectory(entry) ? directoryDefaults : fileDefaults))
      .join('\n');
    return {
      from,
      to,
      segments: [
        ...(index === 0 ? [legend] : []),
        { type: 'shown', text, span: lines.getRange(from, to), reason: 'name' },
      ],
    };
  });
}

function parseEntry(line: string): LongFormatEntry | undefined {
  const groups = line.length <= MAX_LINE_CHARS ? LONG_FORMAT_LINE.exec(line)?.groups : undefined;
  if (!groups) return undefined;
  const { mode = '', links, owner = '', size = '', date = '', name = '' } = groups;
  return { mode, links: `links=${links}`, owner: owner.replace(/ +/, ':'), size, date: date.replace(/ +/g, ' '), name };
}

const isDirectory = ({ mode }: LongFormatEntry): boolean => mode.startsWith('d');

const formatColumns = (columns: MetadataColumns): string => METADATA_COLUMNS.map((column) => columns[column]).join(' ');

function computeDefaultColumns(entries: LongFormatEntry[]): MetadataColumns | undefined {
  if (entries.length === 0) return undefined;
  const findMostFrequent = (column: keyof MetadataColumns): string =>
    countByFrequency(entries.map((entry) => entry[column]))[0]?.[0] ?? '';
  return {
    mode: findMostFrequent('mode'),
    links: findMostFrequent('links'),
    owner: findMostFrequent('owner'),
    date: findMostFrequent('date'),
  };
}

function formatEntry(entry: LongFormatEntry, defaults: MetadataColumns | undefined): string {
  const overrides = METADATA_COLUMNS.filter((column) => entry[column] !== defaults?.[column]).map(
    (column) => entry[column],
  );
  const slash = isDirectory(entry) && !entry.name.endsWith('/') ? '/' : '';
  return `${entry.size} ${entry.name}${slash}${overrides.length > 0 ? ` (${overrides.join(' ')})` : ''}`;
}
