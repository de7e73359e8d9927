import { useMemo, useState } from 'react';
import type { Original } from '../../../../main/api/index.ts';
import { Notice } from '../../../components/Notice.tsx';
import { LabeledSwitch, Toolbar, useMatchNavigation, type ViewOptions } from '../text/Toolbar.tsx';
import { compareTexts } from './comparison.ts';
import { DiffTable } from './DiffTable.tsx';
import { containsCompactJson, formatJsonLines } from './json-format.ts';
import { Legend } from './Legend.tsx';
import { detectLanguages } from './syntax.ts';
import { findComparisonMatches, isFold, type LineRange } from './visible-rows.ts';

/** Formatting a larger text takes seconds, so it waits until the user asks. */
const MAX_AUTO_FORMAT_CHARS = 4_000_000;

/** The original beside the text that the model read. */
export function DiffView({ original, viewOptions }: { original: Original; viewOptions: ViewOptions }) {
  const { text, marks, sent, kind = 'json' } = original;
  const canFormat = useMemo(() => kind === 'json' && containsCompactJson(text), [kind, text]);
  const [isFormatted, setFormatted] = useState(canFormat && text.length <= MAX_AUTO_FORMAT_CHARS);
  const [expandedRanges, setExpandedRanges] = useState<readonly LineRange[]>([]);
  const comparison = useMemo(() => {
    // In a diff, this reason is on every line of a hunk.
    const shownMarks = (marks ?? []).filter(({ why }) => kind !== 'diff' || why !== 'change');
    const formatted = isFormatted ? formatJsonLines(text, shownMarks) : { text, marks: shownMarks };
    return compareTexts(formatted, sent ?? '', marks !== undefined);
  }, [text, marks, sent, kind, isFormatted]);
  const { pattern } = viewOptions;
  const matches = useMemo(() => findComparisonMatches(comparison, pattern), [comparison, pattern]);
  const navigation = useMatchNavigation(matches.rows);
  const hasFolds = useMemo(() => comparison.rows.some(isFold), [comparison]);
  const isAllExpanded = expandedRanges[0]?.[1] === Infinity;

  function changeFormatting(shouldFormat: boolean): void {
    setFormatted(shouldFormat);
    setExpandedRanges([]);
  }
  return (
    <>
      <Toolbar viewOptions={viewOptions} navigation={navigation}>
        {hasFolds && (
          <button
            type="button"
            className="button"
            onClick={() => setExpandedRanges(isAllExpanded ? [] : [[0, Infinity]])}
          >
            {isAllExpanded ? 'Collapse all' : 'Expand all'}
          </button>
        )}
        {canFormat && <LabeledSwitch label="Format JSON" checked={isFormatted} onChange={changeFormatting} />}
      </Toolbar>
      {sent === undefined ? (
        <Notice>No compressed text is on record. This text is stored in case the agent asks for it.</Notice>
      ) : (
        <Legend lines={comparison.original.lines} />
      )}
      <DiffTable
        comparison={comparison}
        languages={detectLanguages(original)}
        pattern={pattern}
        matches={matches}
        currentMatch={navigation.current}
        expandedRanges={expandedRanges}
        onExpand={(range) => setExpandedRanges([...expandedRanges, range])}
      />
    </>
  );
}
