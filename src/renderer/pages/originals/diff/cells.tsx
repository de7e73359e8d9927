import { formatCount, formatInteger } from '../../../../core/util/format.ts';
import { Icon } from '../../../components/Icon.tsx';
import { HighlightedText } from '../text/HighlightedText.tsx';
import { ReasonLabel } from '../text/ReasonLabel.tsx';
import type { Comparison, OriginalLine } from './comparison.ts';
import type { DisplayLine } from './display-lines.ts';
import { LINE_STATUSES } from './Legend.tsx';
import type { SyntaxLookup } from './syntax.ts';
import type { LineRange } from './visible-rows.ts';

const EXPAND_STEP_LINES = 20;

interface LineCellProps<Side> {
  side: Side;
  index: number;
  pattern: RegExp | undefined;
  getSyntaxClass: SyntaxLookup;
}

export function OriginalCell({ side, index, pattern, getSyntaxClass }: LineCellProps<Comparison['original']>) {
  const { start, end, number, status, reason } = side.lines[index] as OriginalLine;
  const { sign, label } = LINE_STATUSES[status];
  function getClassName(offset: number): string {
    const characterStatus = side.annotations.getStatus(offset);
    const isException = characterStatus !== 'sent' && characterStatus !== status;
    return isException ? `${characterStatus}-text` : getSyntaxClass(index, offset);
  }
  return (
    <div className="diff-cell original" data-status={status}>
      <span className="diff-number">{number}</span>
      <span className="diff-sign" role="img" aria-label={label} title={label} data-sign={sign} />
      <div>
        {reason && reason !== side.lines[index - 1]?.reason && <ReasonLabel reason={reason} />}
        <code>
          <HighlightedText text={side.text} range={[start, end]} pattern={pattern} getClassName={getClassName} />
        </code>
      </div>
    </div>
  );
}

export function SentCell({ side, index, pattern, getSyntaxClass }: LineCellProps<Comparison['sent']>) {
  const { start, end, number } = side.lines[index] as DisplayLine;
  const getClassName = (offset: number): string => (side.markerMask[offset] ? 'marker' : getSyntaxClass(index, offset));
  return (
    <div className="diff-cell sent">
      <span className="diff-number">{number}</span>
      <span />
      <div>
        <code>
          <HighlightedText text={side.text} range={[start, end]} pattern={pattern} getClassName={getClassName} />
        </code>
      </div>
    </div>
  );
}

interface FoldCellProps {
  range: LineRange;
  status: OriginalLine['status'];
  /** The number of folded lines that contain the search term. */
  matchCount: number;
  onExpand(range: LineRange): void;
}

export function FoldCell({ range: [from, to], status, matchCount, onExpand }: FoldCellProps) {
  const steps = [
    { end: 'first', range: [from, from + EXPAND_STEP_LINES], icon: 'M3 3h10M8 6v7M5 10l3 3 3-3' },
    { end: 'last', range: [to - EXPAND_STEP_LINES, to], icon: 'M3 13h10M8 10V3M5 6l3-3 3 3' },
  ] as const;
  return (
    <div className="diff-fold" data-status={status}>
      <button type="button" title="Show these lines" onClick={() => onExpand([from, to])}>
        <Icon path="M5 6l3-3 3 3M5 10l3 3 3-3" />
        {formatCount(to - from, 'line')} {LINE_STATUSES[status].label}
        {matchCount > 0 && <mark>{formatInteger(matchCount)} matching</mark>}
      </button>
      {to - from > EXPAND_STEP_LINES &&
        steps.map(({ end, range, icon }) => {
          const name = `Show the ${end} ${EXPAND_STEP_LINES} lines`;
          return (
            <button key={end} type="button" aria-label={name} title={name} onClick={() => onExpand(range)}>
              <Icon path={icon} />
            </button>
          );
        })}
    </div>
  );
}
