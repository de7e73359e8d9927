import {
  formatBillChange,
  formatCompactNumber,
  formatCount,
  formatInteger,
  formatTimestamp,
  formatUsd,
} from '../../../core/util/format.ts';
import { formatAgentName, formatConversationTitle } from '../../../core/util/labels.ts';
import type { ConversationListReport, ConversationSort, ConversationSummary } from '../../../main/api/index.ts';
import { hasNoTraffic, useReport, useStatus } from '../../api/queries.ts';
import { Badge } from '../../components/Badge.tsx';
import { useDateRange } from '../../components/DateRange.tsx';
import { AwaitingTraffic, EmptyState } from '../../components/EmptyState.tsx';
import { buildRouteUrl, setRouteParameters, useRoute } from '../../components/navigation.ts';
import { Page, QueryResult } from '../../components/Page.tsx';
import { SubscriptionNote } from '../../components/SubscriptionNote.tsx';
import { Table, type TableColumn } from '../../components/Table.tsx';
import { useAsBackLinkTarget } from './BackLink.tsx';
import { CacheCountdown } from './CacheCountdown.tsx';
import { FilterBar, setFilters } from './FilterBar.tsx';
import { useFilters } from './filters.ts';

const PAGE_SIZE = 50;

const COLUMNS: (TableColumn<ConversationSummary> & { sortKey?: ConversationSort })[] = [
  { title: 'Conversation', sortKey: 'title', renderCell: (conversation) => <TitleCell {...conversation} /> },
  {
    title: 'Last active',
    sortKey: 'recent',
    width: 108,
    minor: true,
    renderCell: ({ lastAt }) => formatTimestamp(lastAt),
  },
  {
    title: 'Requests',
    sortKey: 'requests',
    width: 82,
    numeric: true,
    minor: true,
    renderCell: ({ requests }) => formatInteger(requests),
  },
  {
    title: 'Cache misses',
    sortKey: 'misses',
    width: 68,
    numeric: true,
    minor: true,
    renderCell: ({ misses }) => formatInteger(misses.count),
  },
  {
    title: 'Context tokens',
    sortKey: 'context',
    width: 68,
    numeric: true,
    renderCell: ({ contextTokens }) => formatCompactNumber(contextTokens),
  },
  {
    title: 'Cache expires in',
    explanation:
      'Until then, the provider bills the conversation so far at its much lower cache price. Each request restarts the countdown.',
    width: 120,
    renderCell: ({ cache }) => <CacheCountdown cache={cache} />,
  },
  { title: 'Cost', sortKey: 'cost', width: 72, getUsd: ({ usd }) => usd?.spent },
  { title: 'Net saved', sortKey: 'saved', width: 88, getUsd: ({ usd }) => usd?.net },
];

export function ConversationList() {
  useAsBackLinkTarget();
  const [range, rangeSelector] = useDateRange();
  const { sort, order, offset } = useListPosition();
  const query = useReport('GET /control/conversations', {
    ...range,
    ...useFilters(),
    sort,
    order,
    offset,
    limit: PAGE_SIZE,
  });
  const actions = (
    <>
      {rangeSelector}
      <a className="button" href={buildRouteUrl('requests')}>
        All requests
      </a>
    </>
  );
  if (hasNoTraffic(useStatus().data)) {
    return (
      <Page title="Conversations">
        <AwaitingTraffic title="No conversations yet">
          Each conversation appears here with its first request, with its cost, its saving and a countdown to its
          cache’s expiry.
        </AwaitingTraffic>
      </Page>
    );
  }
  return (
    <Page title="Conversations" actions={actions}>
      <FilterBar range={range} />
      <QueryResult query={query}>{(report) => <ConversationTable report={report} />}</QueryResult>
      <SubscriptionNote />
    </Page>
  );
}

function useListPosition() {
  const { sort = 'recent', order = sort === 'title' ? 'asc' : 'desc', offset } = useRoute().parameters;
  return { sort: sort as ConversationSort, order: order as 'asc' | 'desc', offset: Number(offset) || 0 };
}

function ConversationTable({ report: { conversations, count, totals } }: { report: ConversationListReport }) {
  const { sort, order, offset } = useListPosition();
  const { kind } = useFilters();
  if (conversations.length === 0) {
    return (
      <div className="card">
        <EmptyState title="No conversation matches">
          <p>
            Change the search, the filters or the period. A conversation is listed for 90 days after its last request.
          </p>
          <a className="button" href={buildRouteUrl('conversations', { period: 'all' })}>
            Show all conversations
          </a>
        </EmptyState>
      </div>
    );
  }
  const columns = COLUMNS.map(({ sortKey, ...column }) => {
    const [direction, reversedOrder] =
      order === 'asc' ? (['ascending', 'desc'] as const) : (['descending', 'asc'] as const);
    const onSort = () => setFilters({ sort: sortKey, order: sortKey === sort ? reversedOrder : undefined });
    return { ...column, sorting: sortKey && { direction: sortKey === sort ? direction : undefined, onSort } };
  });
  const renderPageButton = (label: string, nextOffset: number, isDisabled: boolean) => (
    <button
      type="button"
      className="button"
      disabled={isDisabled}
      onClick={() => setRouteParameters({ offset: nextOffset || undefined })}
    >
      {label}
    </button>
  );
  return (
    <div className="card conversation-list">
      <div className="card-head">
        <p role="status">
          <strong>{formatCount(count, 'conversation')}</strong> · cost {formatUsd(totals.usd?.spent)} · net saved{' '}
          {formatUsd(totals.usd?.net)}
          {!kind && totals.netShare !== null && ` (${formatBillChange(totals.netShare)})`}
        </p>
        {count > PAGE_SIZE && (
          <div className="row muted">
            {formatInteger(offset + 1)}–{formatInteger(offset + conversations.length)}
            {renderPageButton('Previous', Math.max(0, offset - PAGE_SIZE), offset === 0)}
            {renderPageButton('Next', offset + PAGE_SIZE, offset + PAGE_SIZE >= count)}
          </div>
        )}
      </div>
      <Table columns={columns} rows={conversations} getKey={({ id }) => id} />
      <p className="footnote">Requests, cache misses and dollars cover the selected period only.</p>
    </div>
  );
}

const TitleCell = ({ id, title, agent, project, startedAt, failedCount }: ConversationSummary) => (
  <>
    <a className="row-link" href={buildRouteUrl('conversations', id)} title={title}>
      <bdi>{formatConversationTitle(title)}</bdi>
    </a>
    <p className="muted">
      {failedCount > 0 && <Badge tone="bad">{formatInteger(failedCount)} failed</Badge>}{' '}
      {[formatAgentName(agent), project, `started ${formatTimestamp(startedAt)}`.replaceAll(' ', '\u00a0')]
        .filter(Boolean)
        .join(' · ')}
    </p>
  </>
);
