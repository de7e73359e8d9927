import type { Lines } from '../../text/lines.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import type { LineRewrite } from '../shared/line-ranges.ts';
import type { Segment } from '../types.ts';
import { type BuildOutputLine, skipEmptyLines } from './normalize-lines.ts';
import { type Diagnostic, parseDiagnosticRuns } from './parse-diagnostics.ts';

const MIN_REPEAT_COUNT = 3;
const MIN_SAVED_CHARS = 200;
const LOCATIONS_PER_LINE = 8;
/** The line number in front of a line of a source excerpt. */
const EXCERPT_LINE_NUMBER = /^ *\d+(?= )/gm;

interface DiagnosticGroup {
  first: Diagnostic;
  repeats: Diagnostic[];
  /** Whether the excerpts and notes are identical too. */
  hasSameDetails: boolean;
}

/** Prints a message that repeats once, followed by each further location. Nothing is omitted. */
export function mergeDiagnostics(lines: Lines, rows: readonly BuildOutputLine[]): LineRewrite[] {
  const { runs, messageCounts } = parseDiagnosticRuns(rows);
  const groups = runs.flatMap((diagnostics) => groupDiagnostics(lines, diagnostics));
  const moved = new Set(groups.flatMap(({ repeats }) => repeats));
  const movedHeadings = new Set(
    [...new Set([...moved].map(({ heading }) => heading))].filter((heading) =>
      heading?.diagnostics.every((diagnostic) => moved.has(diagnostic)),
    ),
  );
  const hasMovedHeading = ({ heading }: Diagnostic) => movedHeadings.has(heading);

  function createLocationSegment(diagnostics: readonly Diagnostic[], hasSameDetails: boolean): Segment {
    const locations = diagnostics.map(({ location, heading }) =>
      heading?.scope && movedHeadings.has(heading) ? `${location} in ${heading.scope}` : location,
    );
    const scatteredSpans = diagnostics.flatMap((diagnostic) => [
      lines.getRange(diagnostic.from, hasSameDetails ? diagnostic.to : diagnostic.from + 1),
      ...(hasMovedHeading(diagnostic) ? [lines.getRange(diagnostic.heading?.index ?? 0)] : []),
    ]);
    const text = locations.join(locations.some((location) => location.includes(' ')) ? '; ' : ' ');
    return { type: 'shown', text, scatteredSpans, syntax: EXCERPT_LINE_NUMBER, reason: 'location' };
  }

  function formatGroup({ first, repeats, hasSameDetails }: DiagnosticGroup): Segment[] {
    const subject = hasSameDetails ? 'this same diagnostic' : 'this same message, with the details below,';
    // The list would otherwise read as every location of this message.
    const otherCount = (messageCounts.get(first.message) ?? 0) - repeats.length - 1;
    const caveat = otherCount > 0 ? ` (${otherCount} more with this message elsewhere in the output)` : '';
    const locations = hasSameDetails
      ? splitIntoChunks(repeats).map((chunk) => createLocationSegment(chunk, true))
      : repeats.flatMap((repeat) => [
          createLocationSegment([repeat], false),
          createTextSegment(lines, repeat.from + 1, repeat.to),
        ]);
    return [
      createTextSegment(lines, first.from, first.to, 'diagnostic'),
      createNoteSegment(`${subject} at ${repeats.length} later locations, moved here${caveat}:`),
      ...locations,
    ];
  }

  return [
    ...groups.map((group) => ({ from: group.first.from, to: group.first.to, segments: formatGroup(group) })),
    ...[...moved].map((diagnostic) => {
      // An empty line before the next file's heading stays, unless this file's heading is gone too.
      const keepsEmptyLines = diagnostic.heading && !hasMovedHeading(diagnostic);
      const to = keepsEmptyLines ? diagnostic.to : skipEmptyLines(rows, diagnostic.to);
      return { from: diagnostic.from, to, segments: [] };
    }),
    ...[...movedHeadings].flatMap((heading) =>
      heading ? { from: heading.index, to: heading.index + 1, segments: [] } : [],
    ),
  ];
}

/** Groups diagnostics that are identical except for their location, and then the others by their message. */
function groupDiagnostics(lines: Lines, diagnostics: readonly Diagnostic[]): DiagnosticGroup[] {
  const getDetails = ({ from, to, lineNumber }: Diagnostic): string =>
    lines.slice(from + 1, to).replace(EXCERPT_LINE_NUMBER, (number) => String(Number(number) - lineNumber));
  function findGroups(candidates: readonly Diagnostic[], hasSameDetails: boolean): DiagnosticGroup[] {
    const getText = (diagnostic: Diagnostic) =>
      diagnostic.message + (hasSameDetails ? `\n${getDetails(diagnostic)}` : '');
    return [...Map.groupBy(candidates, getText)].flatMap(([text, [first, ...repeats]]) =>
      first && repeats.length >= MIN_REPEAT_COUNT && repeats.length * text.length >= MIN_SAVED_CHARS
        ? { first, repeats, hasSameDetails }
        : [],
    );
  }
  const identicalGroups = findGroups(diagnostics, true);
  const grouped = new Set(identicalGroups.flatMap(({ first, repeats }) => [first, ...repeats]));
  const others = diagnostics.filter((diagnostic) => !grouped.has(diagnostic) && diagnostic.to > diagnostic.from + 1);
  return [...identicalGroups, ...findGroups(others, false)];
}

const splitIntoChunks = (diagnostics: readonly Diagnostic[]): Diagnostic[][] => [
  ...Map.groupBy(diagnostics, (_, index) => Math.floor(index / LOCATIONS_PER_LINE)).values(),
];
