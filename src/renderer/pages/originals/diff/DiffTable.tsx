import { type CSSProperties, type PointerEvent, useCallback, useMemo } from 'react';
import { formatCount, formatInteger } from '../../../../core/util/format.ts';
import { useVirtualRows } from '../text/use-virtual-rows.ts';
import { countAtMost } from './binary-search.ts';
import { FoldCell, OriginalCell, SentCell } from './cells.tsx';
import type { Comparison, OriginalLine } from './comparison.ts';
import type { DisplayLine } from './display-lines.ts';
import { useSyntaxLookup } from './syntax.ts';
import {
  type ComparisonMatches,
  containsMatch,
  getRowKey,
  isFold,
  type LineRange,
  listVisibleRows,
  type RowMatch,
  type VisibleRow,
} from './visible-rows.ts';

const ESTIMATED_ROW_HEIGHT_PX = 20;
/** The lines on each side of the current match that are shown even if they are folded. */
const MATCH_CONTEXT_LINES = 3;

interface DiffTableProps {
  comparison: Comparison;
  languages: { original: string; sent: string };
  pattern: RegExp | undefined;
  matches: ComparisonMatches;
  currentMatch: RowMatch | undefined;
  expandedRanges: readonly LineRange[];
  onExpand(range: LineRange): void;
}

/** Both sides are cells of the same rows, so they stay aligned however lines wrap or scroll. */
export function DiffTable(props: DiffTableProps) {
  const { comparison, languages, pattern, matches, currentMatch, expandedRanges, onExpand } = props;
  const { original, sent } = comparison;
  const rows = useMemo(() => {
    const line = currentMatch?.lineIndex;
    const context = line === undefined ? [] : [[line - MATCH_CONTEXT_LINES, line + MATCH_CONTEXT_LINES + 1] as const];
    return listVisibleRows(comparison, [...expandedRanges, ...context]);
  }, [comparison, expandedRanges, currentMatch]);
  const currentIndex = useMemo(
    () => (currentMatch ? rows.findIndex((row) => containsMatch(row, currentMatch)) : -1),
    [rows, currentMatch],
  );
  const { scroller, items, padding, measureRow } = useVirtualRows({
    count: rows.length,
    estimatedHeight: ESTIMATED_ROW_HEIGHT_PX,
    getKey: useCallback((index: number) => getRowKey(rows[index] as VisibleRow), [rows]),
    currentIndex,
    currentMatch,
  });
  const getOriginalSyntax = useSyntaxLookup(original.text, original.lines, languages.original);
  const getSentSyntax = useSyntaxLookup(sent.text, sent.lines, languages.sent, sent.markerMask);

  function renderOriginalSide(row: VisibleRow) {
    const { from, to } = row;
    if (from === to) return <div className="diff-blank" />;
    if (!isFold(row))
      return <OriginalCell side={original} index={from} pattern={pattern} getSyntaxClass={getOriginalSyntax} />;
    return (
      <FoldCell
        range={[from, to]}
        status={(original.lines[from] as OriginalLine).status}
        matchCount={countAtMost(matches.lineIndexes, to - 1) - countAtMost(matches.lineIndexes, from - 1)}
        onExpand={(range) => {
          // The button may disappear, which would move the focus to the top of the page.
          if (range[1] - range[0] === to - from || range[0] === from) scroller.current?.focus({ preventScroll: true });
          onExpand(range);
        }}
      />
    );
  }

  const digitCount = String(Math.max(original.lines.length, sent.lines.length)).length;
  return (
    <div
      className={sent.lines.length > 0 ? 'card diff' : 'card diff original-only'}
      style={{ '--digits': digitCount } as CSSProperties}
    >
      <div className="diff-row diff-head">
        <SideHeading title="Original" lines={original.lines} matchCount={pattern && matches.lineIndexes.length} />
        <SideHeading title="Sent to the model" lines={sent.lines} matchCount={pattern && matches.sentIndexes.length} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} className="scroller" aria-label="Comparison" tabIndex={0} onPointerDown={limitSelection}>
        <div style={padding}>
          {items.map(({ index, key }) => {
            const row = rows[index] as VisibleRow;
            return (
              <div
                key={key}
                ref={measureRow}
                className="diff-row"
                data-index={index}
                aria-current={index === currentIndex}
              >
                {renderOriginalSide(row)}
                {row.sentIndex === undefined ? (
                  <div className="diff-blank" />
                ) : (
                  <SentCell side={sent} index={row.sentIndex} pattern={pattern} getSyntaxClass={getSentSyntax} />
                )}
              </div>
            );
          })}
        </div>
      </section>
    </div>
  );
}

/** Keeps a text selection on the side where it starts. */
function limitSelection({ currentTarget, target }: PointerEvent<HTMLElement>): void {
  currentTarget.dataset.selecting = (target as Element).closest('.sent') ? 'sent' : 'original';
}

function SideHeading({ title, lines, matchCount }: { title: string; lines: DisplayLine[]; matchCount?: number }) {
  const lineCount = useMemo(() => lines.findLast(({ number }) => number)?.number ?? 0, [lines]);
  return (
    <div className="card-head">
      <h2>{title}</h2>
      <span className="muted">
        {matchCount !== undefined && `${formatInteger(matchCount)} matching · `}
        {formatCount(lineCount, 'line')}
        {lines.length > lineCount && `, shown as ${formatInteger(lines.length)}`}
      </span>
    </div>
  );
}
