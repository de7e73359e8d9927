import { useQuery } from '@tanstack/react-query';
import { formatPercent, formatTimestamp } from '../../../core/util/format.ts';
import type { AuditState } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { createQueryOptions, useAction } from '../../api/queries.ts';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Meter } from '../../components/Meter.tsx';
import { ErrorNotice, Notice } from '../../components/Notice.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { Tabs } from '../../components/Tabs.tsx';
import { AuditResults } from './AuditResults.tsx';

export const auditPage: PageEntry = {
  path: 'audit',
  title: 'Audit',
  parentPath: 'recommendations',
  View: AuditPage,
};

/** Both pages analyze the agents' transcripts. */
export const TRANSCRIPT_TABS = [
  { path: 'recommendations', title: 'Changes to make' },
  { path: 'audit', title: 'Audit of past sessions' },
];

const PROGRESS_INTERVAL_MS = 300;

const useAudit = () =>
  useQuery({
    ...createQueryOptions('GET /control/audit'),
    refetchInterval: ({ state }) => state.data?.state === 'running' && PROGRESS_INTERVAL_MS,
  });

/** Starts an audit and navigates to the Audit page. */
export function AuditButton({ label = 'Audit past sessions', primary = false }) {
  const start = useAction(() => callRoute('POST /control/audit', {}));
  const onClick = () => start.mutate(undefined, { onSuccess: () => location.assign(buildRouteUrl('audit')) });
  return (
    <>
      <button type="button" className={primary ? 'button primary' : 'button'} onClick={onClick}>
        {label}
      </button>
      <ErrorNotice error={start.error} />
    </>
  );
}

function AuditPage() {
  const query = useAudit();
  const rerunActions = query.data?.state === 'done' && (
    <>
      <span className="muted">Last run: {formatTimestamp(query.data.at)}</span>
      <AuditButton label="Run again" />
    </>
  );
  return (
    <Page title="Audit" actions={rerunActions}>
      <Tabs tabs={TRANSCRIPT_TABS} currentPath="audit" />
      <QueryResult query={query}>{(audit) => <AuditContent audit={audit} />}</QueryResult>
    </Page>
  );
}

function AuditContent({ audit }: { audit: AuditState }) {
  if (audit.state === 'done') return <AuditResults report={audit.report} />;
  if (audit.state === 'running') {
    return (
      <div className="card card-body stack">
        <p role="status">Replaying your transcripts: {formatPercent(audit.share)}</p>
        <Meter ratio={audit.share} />
      </div>
    );
  }
  return (
    <>
      {audit.state === 'failed' && <Notice tone="warn">{audit.message}</Notice>}
      <div className="card">
        <EmptyState title="What would Headroom have saved you?">
          <p>
            The audit replays the transcripts of Claude Code, Codex, Gemini CLI and OpenCode on this machine. It only
            reads them, and sends nothing anywhere.
          </p>
          <AuditButton primary />
        </EmptyState>
      </div>
    </>
  );
}
