import { REASON_EXPLANATIONS } from './reasons.ts';

export const ReasonLabel = ({ reason }: { reason: string }) => (
  <span className="reason" title={`Why it was sent: ${REASON_EXPLANATIONS.get(reason)}`}>
    {reason}
  </span>
);

/** Explains each of `reasons` in place, for those who cannot hover over a label. */
export const ReasonList = ({ reasons }: { reasons: readonly string[] }) =>
  reasons.length > 0 && (
    <details className="reasons">
      <summary>What the labels mean</summary>
      <p className="muted">A label says why Headroom sent that text while it omitted the text around it.</p>
      <dl>
        {reasons.map((reason) => (
          <div key={reason}>
            <dt>
              <span className="reason">{reason}</span>
            </dt>
            <dd>{REASON_EXPLANATIONS.get(reason)}</dd>
          </div>
        ))}
      </dl>
    </details>
  );

export const listReasons = (rows: readonly { reason?: string }[]): string[] => [
  ...new Set(rows.filter(({ reason }) => reason).map(({ reason = '' }) => reason)),
];
