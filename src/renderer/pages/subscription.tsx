import {
  describeQuotaPace,
  expireQuotaWindow,
  formatQuotaAccount,
  formatQuotaPercent,
  formatWindowName,
} from '../../core/ledger/quota-labels.ts';
import {
  formatDuration,
  formatHourMinute,
  formatMonthDay,
  formatTimeAgo,
  UNKNOWN_VALUE,
} from '../../core/util/format.ts';
import type { QuotaWindow } from '../../main/api/index.ts';
import { useReport } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Card } from '../components/Card.tsx';
import { DescriptionList } from '../components/DescriptionList.tsx';
import { AwaitingTraffic } from '../components/EmptyState.tsx';
import { Meter } from '../components/Meter.tsx';
import { Notice } from '../components/Notice.tsx';
import { Page, type PageEntry, QueryResult } from '../components/Page.tsx';
import { useNow } from '../components/use-now.ts';

export const subscriptionPage: PageEntry = {
  path: 'subscription',
  title: 'Subscription',
  icon: 'M3.4 13a6 6 0 1 1 9.2 0M8 9.5 10.5 6',
  View: SubscriptionPage,
};

function SubscriptionPage() {
  const query = useReport('GET /control/quota');
  const now = useNow();
  const windows = query.data?.windows.map((window) => expireQuotaWindow(window, now)) ?? [];
  const isActive = windows.some(({ used }) => used !== null);
  const state = query.data && (
    <Badge tone={isActive ? 'good' : 'plain'}>{isActive ? 'Plan in use' : 'No plan in use'}</Badge>
  );
  return (
    <Page title="Subscription" actions={state}>
      <QueryResult query={query}>{() => <QuotaDetails windows={windows} isActive={isActive} />}</QueryResult>
    </Page>
  );
}

function QuotaDetails({ windows, isActive }: { windows: QuotaWindow[]; isActive: boolean }) {
  if (windows.length === 0) {
    return (
      <AwaitingTraffic title="No subscription seen">
        Sign in to Claude Code or Codex with a plan, and its usage limits appear here with the next response. An API key
        has none.
      </AwaitingTraffic>
    );
  }
  return (
    <>
      {!isActive && (
        <Notice>Every limit has reset since the last response. Send a request to see the new figures.</Notice>
      )}
      {[...Map.groupBy(windows, formatQuotaAccount)].map(([account, accountWindows]) => (
        <Card key={account} title={account}>
          {accountWindows.map((quota) => (
            <QuotaMeter key={quota.name} quota={quota} />
          ))}
        </Card>
      ))}
      <p className="muted">
        The solid bar is used now, and the faint bar is the forecast for the reset. The figures come with the provider’s
        responses, so they update only while an agent works.
      </p>
    </>
  );
}

function QuotaMeter({ quota }: { quota: QuotaWindow }) {
  const { name, used, projected, resetsAt, seenAt, spared } = quota;
  const now = useNow();
  const [pace, tone] = describeQuotaPace(quota, now);
  const resets =
    resetsAt &&
    resetsAt > now &&
    `in ${formatDuration(resetsAt - now)} · ${formatMonthDay(resetsAt)}, ${formatHourMinute(resetsAt)}`;
  return (
    <div className="quota item">
      <div className="spread">
        <h3>{formatWindowName(name)}</h3>
        <span className="muted">
          <strong className="quota-used">{formatQuotaPercent(used)}</strong> used, as of {formatTimeAgo(seenAt, now)}
        </span>
      </div>
      <Meter ratio={used ?? 0} projectedRatio={projected ?? 0} tone={tone} />
      <DescriptionList
        explanations={{
          'Without Headroom':
            'An estimate. The limit covers your whole account, and Headroom sees only its own traffic.',
        }}
        entries={{
          Resets: resets || UNKNOWN_VALUE,
          'At this pace': <span className={tone === 'good' ? '' : tone}>{pace}</span>,
          'Without Headroom':
            used === null || spared === null ? UNKNOWN_VALUE : `about ${formatQuotaPercent(used + spared)} used`,
        }}
      />
    </div>
  );
}
