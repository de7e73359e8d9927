import { useState } from 'react';
import {
  createUsdFormatter,
  formatBillChange,
  formatCompactNumber,
  formatCount,
  formatCountdown,
  formatDuration,
  formatPercent,
  formatTimeAgo,
  formatTimestamp,
  formatUsd,
  UNKNOWN_VALUE,
} from '../../../core/util/format.ts';
import {
  DELETED_LABEL,
  formatAgentName,
  formatConversationTitle,
  formatProjectName,
} from '../../../core/util/labels.ts';
import type { ConversationReport } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction, usePages, useReport } from '../../api/queries.ts';
import { Card, Stat, Stats } from '../../components/Card.tsx';
import { DescriptionList } from '../../components/DescriptionList.tsx';
import { Dialog } from '../../components/Dialog.tsx';
import { buildRouteUrl, setRouteParameters, useRoute } from '../../components/navigation.ts';
import { Page, QueryResult } from '../../components/Page.tsx';
import { SubscriptionNote } from '../../components/SubscriptionNote.tsx';
import { useNow } from '../../components/use-now.ts';
import { BackLink } from './BackLink.tsx';
import { getRemainingMs } from './CacheCountdown.tsx';
import { ContextChart, ContextContents } from './Context.tsx';
import { MissList } from './MissList.tsx';
import { RequestDetails, ResultTable } from './RequestDetails.tsx';
import { REQUEST_PAGE_SIZE, RequestTable } from './RequestTable.tsx';

export function ConversationDetails({ id }: { id: string }) {
  const query = useReport('GET /control/conversations/:id', { id });
  const { request } = useRoute().parameters;
  const title = query.data?.title;
  return (
    <Page
      title={<bdi title={title}>{title === undefined ? 'Conversation' : formatConversationTitle(title)}</bdi>}
      actions={title && title !== DELETED_LABEL && <DeleteTitleButton id={id} />}
    >
      <BackLink />
      <QueryResult query={query}>{(report) => <ConversationSections report={report} />}</QueryResult>
      {request && <RequestDetails key={request} id={request} onClose={() => setRouteParameters({ request: '' })} />}
    </Page>
  );
}

const ConversationSections = ({ report }: { report: ConversationReport }) => (
  <>
    <DescriptionList
      entries={{
        Agent: formatAgentName(report.agent),
        Project: formatProjectName(report.project),
        [report.models.length > 1 ? 'Models' : 'Model']: report.models.join(', '),
        Started: `${formatTimestamp(report.startedAt)}, ran ${formatDuration(report.lastAt - report.startedAt)}`,
        ...(report.sessionId && { 'Session id': <code>{report.sessionId}</code> }),
      }}
    />
    <ConversationStats report={report} />
    {report.series.length > 0 && <ContextChart report={report} />}
    {report.recentMisses.length > 0 && <MissList report={report} />}
    <div className="columns">
      <ContextContents report={report} />
      <ResultTable
        title="Largest tool results, as sent"
        results={report.largestResults}
        emptyText="No tool has returned a result yet."
      />
    </div>
    <Timeline report={report} />
    <SubscriptionNote />
  </>
);

function ConversationStats({ report }: { report: ConversationReport }) {
  const { usd, tokens, requests, netShare, contextTokens, cache } = report;
  const formatAmount = createUsdFormatter([usd?.spent, usd?.net]);
  return (
    <Stats>
      <Stat
        label="Cost"
        value={formatAmount(usd?.spent)}
        note={`${formatCount(requests, 'request')}${usd ? '' : ', no price for this model'}`}
      />
      <Stat
        label="Net saved"
        value={formatAmount(usd?.net)}
        tone={(usd ?? tokens).net < 0 ? 'bad' : 'good'}
        note={formatBillChange(netShare)}
      />
      <Stat
        label="Context tokens now"
        value={formatCompactNumber(contextTokens)}
        note={`${formatPercent(cache?.hitRate)} of all input came from the cache`}
      />
      <CacheStat report={report} />
    </Stats>
  );
}

function CacheStat({ report: { cache } }: { report: ConversationReport }) {
  const now = useNow();
  const remainingMs = getRemainingMs(cache, now);
  const extraCost = cache?.lapseUsd ? `${formatUsd(cache.lapseUsd)} more` : 'more';
  if (remainingMs === undefined)
    return <Stat label="Cache expires in" value={UNKNOWN_VALUE} note="The provider has reported no cache duration" />;
  return remainingMs > 0 ? (
    <Stat
      label="Cache expires in"
      value={formatCountdown(remainingMs)}
      note={`After that, continuing costs ${extraCost}`}
    />
  ) : (
    <Stat
      label="Cache expired"
      value={formatTimeAgo(now + remainingMs, now)}
      note={`Caching it again costs ${extraCost}`}
    />
  );
}

function Timeline({ report: { id, role } }: { report: ConversationReport }) {
  const query = usePages('GET /control/requests', { session: id, limit: REQUEST_PAGE_SIZE });
  return (
    <Card title="Timeline" aside="Newest request first">
      <RequestTable
        query={query}
        mainRole={role}
        buildUrl={(request) => buildRouteUrl('conversations', id, { request })}
      />
    </Card>
  );
}

function DeleteTitleButton({ id }: { id: string }) {
  const [isConfirming, setIsConfirming] = useState(false);
  const action = useAction(() => callRoute('DELETE /control/conversations/:id/title', { id }));
  return (
    <>
      <button type="button" className="button" onClick={() => setIsConfirming(true)}>
        Delete title
      </button>
      {isConfirming && (
        <Dialog
          title="Delete this title?"
          confirm={{ label: 'Delete', action, destructive: true }}
          onClose={() => setIsConfirming(false)}
        >
          <p>
            The title is the start of your first message. Deleting erases it from Headroom’s files. The conversation’s
            costs and tool results stay.
          </p>
        </Dialog>
      )}
    </>
  );
}
