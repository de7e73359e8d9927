import { splitRangeByKey } from '../shared/line-ranges.ts';
import type { CharRange, OmittedSegment, Segment } from '../types.ts';
import { LABEL_HEADING_DEPTH } from './blocks.ts';
import { isExactParagraph, type ProseUnit } from './units.ts';

/** A shorter run of units costs less than the marker that would replace it. */
const MIN_OMITTED_CHARS = 40;
const MAX_LISTED_SECTIONS = 4;
const MAX_SECTION_NAME_CHARS = 50;

/** Builds segments for `keptUnits` in document order, with one omitted segment for each run of other units. */
export function buildProseSegments(
  units: readonly ProseUnit[],
  keptUnits: ReadonlyMap<ProseUnit, string | undefined>,
  payload: string,
): Segment[] {
  const runs = splitRangeByKey({ from: 0, to: units.length }, (index) => keptUnits.has(units[index] as ProseUnit));
  return runs.flatMap(({ from, to, key: isKept }): Segment | Segment[] => {
    const run = units.slice(from, to);
    const isShort = run.reduce((total, { text }) => total + text.length, 0) < MIN_OMITTED_CHARS;
    if (!isKept && !isShort) return createOmittedSegment(run, payload);
    return run.map((unit) => ({ type: 'shown', text: unit.text, reason: keptUnits.get(unit), ...locateUnit(unit) }));
  });
}

function locateUnit({ text, offset, block }: ProseUnit): { inline: boolean; span: CharRange } {
  const start = block.span[0] + offset;
  return { inline: offset > 0, span: isExactParagraph(block) ? [start, start + text.length] : block.span };
}

function createOmittedSegment(run: readonly ProseUnit[], payload: string): OmittedSegment {
  const isNavigation = run.every(({ block }) => block.isBoilerplate);
  const areAllSentences = run.every(({ block }) => isExactParagraph(block) && !block.isBoilerplate);
  return {
    type: 'gap',
    rule: { name: 'ranked', titles: findSectionTitles(run, payload) },
    count: run.length,
    unit: areAllSentences ? 'sentence' : isNavigation ? 'site navigation item' : 'passage',
    inline: locateUnit(run[0] as ProseUnit).inline,
    scatteredSpans: run.map((unit) => locateUnit(unit).span),
  };
}

/** Returns the first of the highest-level headings in an omitted `run`, as written in `payload`. */
function findSectionTitles(run: readonly ProseUnit[], payload: string): string[] {
  const headings = run.filter(
    ({ block }) => !block.isBoilerplate && (block.depth ?? LABEL_HEADING_DEPTH) < LABEL_HEADING_DEPTH,
  );
  const topDepth = headings.reduce(
    (minDepth, { block }) => Math.min(minDepth, block.depth ?? minDepth),
    LABEL_HEADING_DEPTH,
  );
  return headings
    .filter(({ block }) => block.depth === topDepth)
    .flatMap(({ text, block }) => {
      const title = text.replace(/^[#\s]+|\n.*/gs, '').trim();
      return title.length <= MAX_SECTION_NAME_CHARS && payload.slice(...block.span).includes(title) ? title : [];
    })
    .slice(0, MAX_LISTED_SECTIONS);
}
