import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import { scoreRelevance } from '../shared/relevance.ts';
import type { CharRange, CompressorContext, Segment } from '../types.ts';

interface PackageRow {
  name: string;
  version: string;
  /** The full row without padding. */
  text: string;
  /** The column at which the architecture and description of an installed dpkg package start. */
  detailOffset: number | undefined;
}

/** Each pattern captures `name` and `version`. */
const ROW_PATTERNS = {
  installed: /^ii {2}(?<name>[a-z\d]\S*) +(?<version>\d\S*) +(?<details>\S.*)$/,
  dpkg: /^[uihrp][ncHUFWti][ R] (?<name>[a-z\d]\S*) +(?<version>\d\S*) +\S/,
  conda: /^(?<name>[\w.-]+) {2,}(?<version>\d\S*) {2,}(?:\w+_)?\w+(?: {2,}[\w-]+)? *$/,
  pip: /^(?<name>[A-Za-z][\w.-]*) +(?<version>\d+\.\S+|\d+)(?: +\S.*)? *$/,
};
const INSTALLED_STATE = 'ii  ';
const TWO_COLUMN_PROGRAMS = /^(pip3?|uv pip|conda|brew)\b/;
const MIN_PACKAGE_COUNT = 12;
const MAX_LINE_CHARS = 500;
/** A list larger than this multiple of the token budget loses its descriptions. */
const BUDGET_FACTOR = 3;
/** If names and versions still exceed this multiple of the token budget, the list loses its versions too. */
const VERSION_BUDGET_FACTOR = 6;
const MIN_RELEVANCE = 0.25;
const MAX_RELEVANT_PACKAGES = 40;

/** Removes padding from package tables. Every name and state stays; a very long table loses other columns. */
export function rewritePackages(lines: Lines, context: CompressorContext): LineRewrite[] {
  if (context.isVerbatim) return [];
  // A word followed by a number is ambiguous, unless a package manager printed it.
  const isTwoColumnProgram = context.callInfo.programs.some((program) => TWO_COLUMN_PROGRAMS.test(program));
  const patterns = isTwoColumnProgram ? [ROW_PATTERNS.pip] : [ROW_PATTERNS.installed, ROW_PATTERNS.dpkg];
  if (context.callInfo.programs.includes('conda list')) patterns.unshift(ROW_PATTERNS.conda);
  return findLineRuns(lines, MIN_PACKAGE_COUNT, (line) => parsePackageRow(line, patterns)).map(({ from, to, rows }) => {
    const fullText = rows.map(({ text }) => text).join('\n');
    const canOmit =
      context.allowedRules.includes('ranked') && estimateTokens(fullText) > context.tokenBudget * BUDGET_FACTOR;
    const segments = (canOmit && omitDetails(lines, from, rows, context)) || [
      createNoteSegment('padding removed'),
      { type: 'shown', text: fullText, span: lines.getRange(from, to), reason: 'name' },
    ];
    return { from, to, segments };
  });
}

function parsePackageRow(line: string, patterns: RegExp[]): PackageRow | undefined {
  if (line.length > MAX_LINE_CHARS) return undefined;
  for (const pattern of patterns) {
    const { name, version = '', details } = pattern.exec(line)?.groups ?? {};
    if (!name) continue;
    const detailOffset = details ? line.length - details.length : undefined;
    return { name, version, text: line.trimEnd().replace(/ {2,}/g, ' '), detailOffset };
  }
  return undefined;
}

/** Keeps the full rows of packages that are relevant to `query` or not simply installed. */
function omitDetails(
  lines: Lines,
  from: number,
  rows: PackageRow[],
  { query, tokenBudget }: CompressorContext,
): Segment[] | undefined {
  const versionTokens = estimateTokens(rows.map(({ name, version }) => `${name} ${version}`).join('\n'));
  const keepsVersions = versionTokens <= tokenBudget * VERSION_BUDGET_FACTOR;
  // The name counts twice, so that it outweighs a word in a description.
  const relevance = scoreRelevance(
    rows.map(({ name, text }) => `${name} ${text}`),
    query,
  );
  const minRelevance = Math.max(MIN_RELEVANCE, relevance.toSorted().at(-MAX_RELEVANT_PACKAGES) ?? 0);
  const omittedSpans: CharRange[] = [];
  const isKeptInFull = (index: number): boolean =>
    rows[index]?.detailOffset === undefined || (relevance[index] ?? 0) >= minRelevance;
  const groups = splitRangeByKey({ from: 0, to: rows.length }, (index) =>
    isKeptInFull(index) ? undefined : keepsVersions ? ` ${rows[index]?.version}` : '',
  );
  const segments = groups.map((group): Segment => {
    const members = rows.slice(group.from, group.to);
    if (group.key === undefined) {
      const span = lines.getRange(from + group.from, from + group.to);
      return { type: 'shown', text: members.map(({ text }) => text).join('\n'), span, reason: 'relevant' };
    }
    const scatteredSpans = members.map(({ name, detailOffset = 0 }, offset): CharRange => {
      const [start, end] = lines.getRange(from + group.from + offset);
      const keptEnd = start + (keepsVersions ? detailOffset : INSTALLED_STATE.length + name.length);
      omittedSpans.push([keptEnd, end]);
      return [start, keptEnd];
    });
    return {
      type: 'shown',
      text: `${members.map(({ name }) => name).join(' ')}${group.key}`,
      scatteredSpans,
      reason: 'name',
    };
  });
  if (omittedSpans.length === 0) return undefined;
  return [
    createNoteSegment(
      keepsVersions
        ? 'a line without a state has packages in state ii, then their version; no architecture or description'
        : 'a line without a state has packages in state ii, by name only; retrieve a name for its version',
    ),
    ...segments,
    {
      type: 'gap',
      rule: { name: 'ranked' },
      count: omittedSpans.length,
      unit: keepsVersions ? 'description' : 'version',
      scatteredSpans: omittedSpans,
    },
  ];
}
