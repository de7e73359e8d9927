import { type ReactNode, useId, useState } from 'react';
import { formatCount, formatList, formatMonthDay, formatPrecisePercent, formatUsd } from '../../../core/util/format.ts';
import type { AppliedLever, RealizedSaving, Recommendation, Saving } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { Badge } from '../../components/Badge.tsx';
import { ErrorNotice } from '../../components/Notice.tsx';
import { ApplyDialog } from './ApplyDialog.tsx';

const MAX_NAMED_ITEMS = 8;

/** Falls back to the share for models without a price. */
export const formatSaving = ({ usd, share }: Saving): string =>
  usd === null ? formatPrecisePercent(share) : formatUsd(usd);

const Amount = ({ label, saving, note }: { label: string; saving?: Saving; note: string }) => (
  <div>
    <dt className="muted">{label}</dt>
    <dd className={`lever-amount ${saving && saving.share < 0 ? 'bad' : ''}`}>
      {saving ? formatSaving(saving) : formatUsd(null)}
    </dd>
    <dd className="muted">{note}</dd>
  </div>
);

interface LeverRowProps {
  lever: Recommendation;
  realized?: ReactNode;
  renderAction(titleId: string): ReactNode;
  error?: Error | null;
}

function LeverRow({ lever, realized, renderAction, error }: LeverRowProps) {
  const { title, summary, drawback, change, forecast, isEstimate } = lever;
  const titleId = useId();
  const names = change.type === 'hide-items' ? change.items.map(({ name }) => name) : [];
  return (
    <article className="lever" aria-labelledby={titleId}>
      <div className="lever-text">
        <div className="row">
          <h3 id={titleId}>{title}</h3>
          {isEstimate && <Badge tone="warn">Estimate</Badge>}
        </div>
        <p>
          {summary} {names.length > 0 && <span className="muted">({formatList(names, MAX_NAMED_ITEMS)})</span>}
        </p>
        <p className="muted">Drawback: {drawback}</p>
        <ErrorNotice error={error} />
      </div>
      <dl className="lever-amounts">
        <Amount
          label="Forecast per month"
          saving={forecast}
          note={`${formatPrecisePercent(forecast.share)} of the bill`}
        />
        {realized}
      </dl>
      {renderAction(titleId)}
    </article>
  );
}

/** A change to Headroom's own settings applies at once. One to an agent's files is shown first. */
export function RecommendationRow({ lever }: { lever: Recommendation }) {
  const [isConfirming, setIsConfirming] = useState(false);
  const apply = useAction(() => callRoute('PUT /control/optimize/:id', { id: lever.id, applied: true }));
  const onClick = () => (lever.change.type === 'setting' ? apply.mutate() : setIsConfirming(true));
  return (
    <>
      <LeverRow
        lever={lever}
        error={apply.error}
        renderAction={(titleId) => (
          <button
            type="button"
            className="button primary"
            aria-describedby={titleId}
            disabled={apply.isPending}
            onClick={onClick}
          >
            Apply
          </button>
        )}
      />
      {isConfirming && <ApplyDialog lever={lever} onClose={() => setIsConfirming(false)} />}
    </>
  );
}

interface AppliedRowProps {
  lever: AppliedLever;
  realized?: RealizedSaving;
  /** An analysis has run, so a missing `realized` means that there was no traffic. */
  isMeasured: boolean;
}

export function AppliedRow({ lever, realized, isMeasured }: AppliedRowProps) {
  const undo = useAction(() => callRoute('PUT /control/optimize/:id', { id: lever.id, applied: false }));
  const missingNote = isMeasured ? 'No new traffic yet' : 'Not checked yet';
  const note = realized
    ? `${formatPrecisePercent(realized.share)} in ${formatCount(realized.requests, 'request')}`
    : missingNote;
  return (
    <LeverRow
      lever={lever}
      error={undo.error}
      realized={
        <Amount
          label={`Saved since ${formatMonthDay(realized?.since ?? lever.appliedAt)}`}
          saving={realized}
          note={note}
        />
      }
      renderAction={(titleId) => (
        <button
          type="button"
          className="button"
          aria-describedby={titleId}
          disabled={undo.isPending}
          onClick={() => undo.mutate()}
        >
          Undo
        </button>
      )}
    />
  );
}
