import { useMemo } from 'react';
import { formatInteger } from '../../../../core/util/format.ts';
import { Term } from '../../../components/Term.tsx';
import { listReasons, ReasonList } from '../text/ReasonLabel.tsx';
import type { LineStatus, OriginalLine } from './comparison.ts';

export const LINE_STATUSES: Record<LineStatus, { sign: string; label: string; explanation: string }> = {
  unchanged: { sign: '', label: 'sent unchanged', explanation: 'The model read these lines exactly as they are.' },
  reformatted: {
    sign: '≈',
    label: 'sent in a shorter form',
    explanation: 'The model read the same content in a shorter notation, such as a table instead of JSON.',
  },
  replaced: {
    sign: '=',
    label: 'sent as a reference',
    explanation: 'These lines repeat text that the model has read, and a marker says which.',
  },
  partial: {
    sign: '◐',
    label: 'partly omitted',
    explanation: 'The shaded characters were not sent. The agent can retrieve them.',
  },
  omitted: {
    sign: '×',
    label: 'omitted',
    explanation: 'These lines were not sent. A marker tells the model so, and the agent can retrieve them.',
  },
  unknown: {
    sign: '?',
    label: 'not recorded',
    explanation: 'There is no record of whether these lines were omitted or reformatted.',
  },
};

/** The statuses and reasons that occur in `lines`, with the number of lines of each status. */
export function Legend({ lines }: { lines: readonly OriginalLine[] }) {
  const linesByStatus = useMemo(() => Map.groupBy(lines, ({ status }) => status), [lines]);
  const reasons = useMemo(() => listReasons(lines), [lines]);
  return (
    <div className="diff-legend">
      <ul aria-label="Legend">
        {Object.entries(LINE_STATUSES).map(([status, { sign, label, explanation }]) => {
          const lineCount = linesByStatus.get(status as LineStatus)?.length;
          return (
            lineCount && (
              <li key={status}>
                <span className="diff-swatch" data-status={status} data-sign={sign} />
                {formatInteger(lineCount)} <Term explanation={explanation}>{label}</Term>
              </li>
            )
          );
        })}
        <li>
          <span className="diff-swatch marker" data-sign="«»" />
          <Term explanation="Text that Headroom added for the model: what was omitted, or how to read a notation.">
            Headroom’s marker
          </Term>
        </li>
      </ul>
      <ReasonList reasons={reasons} />
    </div>
  );
}
