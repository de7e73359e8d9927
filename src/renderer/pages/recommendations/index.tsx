import { useQuery } from '@tanstack/react-query';
import {
  formatCount,
  formatPercent,
  formatPrecisePercent,
  formatTimestamp,
  formatUsd,
} from '../../../core/util/format.ts';
import type { Analysis, RecommendationsReport } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { createQueryOptions, useAction } from '../../api/queries.ts';
import { Card, Stat, Stats } from '../../components/Card.tsx';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Meter } from '../../components/Meter.tsx';
import { ErrorNotice, Notice } from '../../components/Notice.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { Tabs } from '../../components/Tabs.tsx';
import { AtApiPrices } from '../../components/Term.tsx';
import { TRANSCRIPT_TABS } from '../audit/index.tsx';
import { AppliedRow, formatSaving, RecommendationRow } from './LeverRows.tsx';

export const recommendationsPage: PageEntry = {
  path: 'recommendations',
  title: 'Recommendations',
  icon: 'M6 14.5h4M6 12v-1.5a4.5 4.5 0 1 1 4 0V12Z',
  View: RecommendationsPage,
};

const PROGRESS_INTERVAL_MS = 300;

/** Starts an analysis and navigates to the Recommendations page. */
export function AnalyzeButton({ label = 'Find ways to save', primary = false, disabled = false }) {
  const start = useAction(() => callRoute('POST /control/optimize'));
  const onClick = () => start.mutate(undefined, { onSuccess: () => location.assign(buildRouteUrl('recommendations')) });
  return (
    <>
      <button type="button" className={primary ? 'button primary' : 'button'} disabled={disabled} onClick={onClick}>
        {label}
      </button>
      <ErrorNotice error={start.error} />
    </>
  );
}

function RecommendationsPage() {
  const query = useQuery({
    ...createQueryOptions('GET /control/optimize'),
    refetchInterval: ({ state }) => typeof state.data?.progress === 'number' && PROGRESS_INTERVAL_MS,
  });
  const { analysis, progress = null } = query.data ?? {};
  const actions = analysis && (
    <>
      <span className="muted" role="status">
        {progress === null ? `Checked at ${formatTimestamp(analysis.at)}` : `Updating: ${formatPercent(progress)}`}
      </span>
      <AnalyzeButton label="Check again" disabled={progress !== null} />
    </>
  );
  return (
    <Page title="Recommendations" actions={actions}>
      <Tabs tabs={TRANSCRIPT_TABS} currentPath="recommendations" />
      <QueryResult query={query}>{(report) => <Content report={report} />}</QueryResult>
    </Page>
  );
}

function Content({ report: { analysis, applied, progress, failure } }: { report: RecommendationsReport }) {
  const isOpen = ({ id }: { id: string }): boolean => !applied.some((lever) => lever.id === id);
  return (
    <>
      {failure && progress === null && <Notice tone="warn">{failure}</Notice>}
      {!analysis && <Introduction progress={progress} />}
      {analysis?.notEnoughData && (
        <div className="card">
          <EmptyState title="Not enough data yet">
            <p>{analysis.notEnoughData}</p>
            <p>Work with your agent as usual, and check again in a few days.</p>
          </EmptyState>
        </div>
      )}
      {analysis && !analysis.notEnoughData && (
        <>
          <Totals analysis={analysis} />
          <Card title="Recommended for you" aside="Each forecast is for that change alone">
            {analysis.recommendations.filter(isOpen).map((lever) => (
              <RecommendationRow key={lever.id} lever={lever} />
            ))}
            {!analysis.recommendations.some(isOpen) && (
              <p className="card-body muted">Nothing else would lower your bill.</p>
            )}
          </Card>
        </>
      )}
      {applied.length > 0 && (
        <Card title="Applied">
          {applied.map((lever) => (
            <AppliedRow
              key={lever.id}
              lever={lever}
              realized={analysis?.realized[lever.id]}
              isMeasured={Boolean(analysis)}
            />
          ))}
        </Card>
      )}
      {analysis && <Declined declined={analysis.declined.filter(isOpen)} />}
      {analysis?.notes.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
    </>
  );
}

const Introduction = ({ progress }: { progress: number | null }) =>
  progress === null ? (
    <div className="card">
      <EmptyState title="What else would lower your bill?">
        <p>
          Headroom tries each change on your past 30 days with Claude Code, Codex, Gemini CLI and OpenCode, and offers
          those that would have saved money. It only reads their transcripts, and sends nothing anywhere.
        </p>
        <AnalyzeButton primary />
      </EmptyState>
    </div>
  ) : (
    <div className="card card-body stack">
      <p role="status">Reading your transcripts: {formatPercent(progress)}</p>
      <Meter ratio={progress} />
    </div>
  );

const Totals = ({ analysis: { combined, monthlyUsd, conversations, requests } }: { analysis: Analysis }) => (
  <Stats>
    <Stat
      label="You could save each month"
      value={combined ? formatSaving(combined) : formatUsd(0)}
      note={
        combined
          ? `${formatPrecisePercent(combined.share)} of the bill, all changes together`
          : 'No measured change would help'
      }
      tone={combined ? 'good' : undefined}
    />
    <Stat label="Monthly bill without Headroom" value={formatUsd(monthlyUsd)} note={<AtApiPrices />} />
    <Stat label="Based on" value={formatCount(conversations, 'conversation')} note={formatCount(requests, 'request')} />
  </Stats>
);

const Declined = ({ declined }: Pick<Analysis, 'declined'>) =>
  declined.length > 0 && (
    <Card title="Not recommended for you">
      <dl className="card-body declined">
        {declined.map(({ id, title, reason }) => (
          <div key={id}>
            <dt>{title}</dt>
            <dd className="muted">{reason}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
