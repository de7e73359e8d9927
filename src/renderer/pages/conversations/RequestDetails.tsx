import { formatInteger, formatMilliseconds, formatTimestamp, formatUsd } from '../../../core/util/format.ts';
import {
  formatAgentName,
  formatCallLabel,
  formatMissCause,
  formatProjectName,
  formatSkipReason,
} from '../../../core/util/labels.ts';
import type { RequestReport, ResultSummary } from '../../../main/api/index.ts';
import { useSnapshot } from '../../api/queries.ts';
import { Card } from '../../components/Card.tsx';
import { DescriptionList } from '../../components/DescriptionList.tsx';
import { Dialog } from '../../components/Dialog.tsx';
import { Notice } from '../../components/Notice.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { QueryResult } from '../../components/Page.tsx';
import { Table, type TableColumn } from '../../components/Table.tsx';

const COLUMNS: TableColumn<ResultSummary>[] = [
  {
    title: 'Command or file',
    renderCell: (result) => (
      <>
        <ResultLink result={result} />
        {result.skipped && <div className="muted">Unchanged: {formatSkipReason(result.skipped)}</div>}
      </>
    ),
  },
  { title: 'Tokens before', width: 96, numeric: true, renderCell: ({ tokensBefore }) => formatInteger(tokensBefore) },
  {
    title: 'Tokens sent',
    width: 96,
    numeric: true,
    renderCell: ({ skipped, tokensBefore, tokensAfter }) => formatInteger(skipped ? tokensBefore : tokensAfter),
  },
];

/** A result's label. It links to the original if one is stored. */
export const ResultLink = ({ result: { label, hash, compression = '' } }: { result: ResultSummary }) => (
  <code title={label}>
    {hash ? (
      <a href={buildRouteUrl('originals', hash, compression)}>{formatCallLabel(label)}</a>
    ) : (
      formatCallLabel(label)
    )}
  </code>
);

export function RequestDetails({ id, onClose }: { id: string; onClose(): void }) {
  const query = useSnapshot('GET /control/requests/:id', { id });
  return (
    <Dialog drawer title={`Request ${id}`} onClose={onClose}>
      <QueryResult query={query}>
        {(request) => (
          <>
            {request.rejected && (
              <Notice tone="bad">
                The provider rejected this request, and Headroom had changed it. If that repeats, add the tool to{' '}
                <a href={buildRouteUrl('settings')}>the excluded tools</a>.
              </Notice>
            )}
            {request.droppedReasoning > 0 && (
              <Notice tone="warn">
                The provider dropped earlier reasoning, because Headroom had changed text before it.
              </Notice>
            )}
            {request.miss && <Notice tone="warn">Cache miss. {formatMissCause(request.miss)}.</Notice>}
            <DescriptionList entries={describeRequest(request)} />
            <ResultTable title="New tool results" results={request.results.filter(({ fresh }) => fresh)} />
            <ResultTable
              title="Earlier results, still compressed"
              results={request.results.filter(({ fresh }) => !fresh)}
            />
          </>
        )}
      </QueryResult>
    </Dialog>
  );
}

function describeRequest(request: RequestReport) {
  const { usage, usd, tokens } = request;
  return {
    Time: formatTimestamp(request.at),
    ...(request.session && { Conversation: <a href={buildRouteUrl('conversations', request.session)}>Open</a> }),
    Agent: formatAgentName(request.agent),
    Model: request.model,
    Project: formatProjectName(request.project),
    Route: `${request.path} · HTTP ${request.status}`,
    'Added latency': formatMilliseconds(request.addedMs),
    'Cache read': formatInteger(usage?.cacheRead),
    'Cache write': formatInteger(usage && usage.cacheWrite + usage.cacheWriteLong),
    'Uncached input': formatInteger(usage?.input),
    Output: formatInteger(usage?.output),
    [request.billing === 'subscription' ? 'Cost at API prices' : 'Cost']: formatUsd(usd?.spent),
    'Net saved': `${formatUsd(usd?.net)} · ${formatInteger(tokens.net)} tokens`,
  };
}

export const ResultTable = ({
  title,
  results,
  emptyText = 'None in this request.',
}: {
  title: string;
  results: ResultSummary[];
  emptyText?: string;
}) => (
  <Card title={title}>
    <Table columns={COLUMNS} rows={results} getKey={(_, index) => index} emptyText={emptyText} />
  </Card>
);
