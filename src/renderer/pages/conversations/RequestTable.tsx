import { formatCompactNumber, formatCount, formatTimestamp } from '../../../core/util/format.ts';
import { formatAgentName, formatMissCause } from '../../../core/util/labels.ts';
import type { RequestReport, ResultSummary } from '../../../main/api/index.ts';
import type { usePages } from '../../api/queries.ts';
import { Badge } from '../../components/Badge.tsx';
import { LoadMoreButton } from '../../components/LoadMoreButton.tsx';
import { QueryResult } from '../../components/Page.tsx';
import { Table, type TableColumn } from '../../components/Table.tsx';
import { ResultLink } from './RequestDetails.tsx';

export const REQUEST_PAGE_SIZE = 50;
const MAX_RESULTS_PER_ROW = 4;
const ROLE_LABELS = { main: '', subagent: 'subagent', background: 'background request' };

interface RequestTableProps {
  query: ReturnType<typeof usePages<'GET /control/requests'>>;
  /** In one conversation's timeline, the role that needs no badge. Without it, each row names its agent and project. */
  mainRole?: RequestReport['role'];
  buildUrl(requestId: number): string;
  emptyText?: string;
}

const createTokenColumn = (
  title: string,
  getTokens: (usage: NonNullable<RequestReport['usage']>) => number,
): TableColumn<RequestReport> => ({
  title,
  width: 84,
  numeric: true,
  minor: true,
  renderCell: ({ usage }) => formatCompactNumber(usage && getTokens(usage)),
});

const AMOUNT_COLUMNS: TableColumn<RequestReport>[] = [
  createTokenColumn('Cache read', ({ cacheRead }) => cacheRead),
  createTokenColumn('Cache write', ({ cacheWrite, cacheWriteLong }) => cacheWrite + cacheWriteLong),
  createTokenColumn('Uncached input', ({ input }) => input),
  { ...createTokenColumn('Output', ({ output }) => output), width: 64 },
  { title: 'Cost', width: 76, getUsd: ({ usd, usage }) => usage && usd?.spent },
  { title: 'Net saved', width: 92, getUsd: ({ usd, usage }) => usage && usd?.net },
];

export function RequestTable({ query, mainRole, buildUrl, emptyText }: RequestTableProps) {
  const columns: TableColumn<RequestReport>[] = [
    {
      title: 'Time',
      width: 112,
      renderCell: ({ id, at }) => (
        <a className="row-link" href={buildUrl(id)}>
          {formatTimestamp(at)}
        </a>
      ),
    },
    {
      title: 'New tool results, in tokens',
      wraps: true,
      renderCell: (request) => <RequestEvents request={request} mainRole={mainRole} />,
    },
    ...AMOUNT_COLUMNS,
  ];
  return (
    <div className="request-list">
      <QueryResult query={query}>
        {({ pages }) => (
          <Table
            columns={columns}
            rows={pages.flatMap(({ requests }) => requests)}
            getKey={({ id }) => id}
            emptyText={emptyText}
          />
        )}
      </QueryResult>
      <LoadMoreButton query={query} />
    </div>
  );
}

function RequestEvents({ request, mainRole }: { request: RequestReport } & Pick<RequestTableProps, 'mainRole'>) {
  const { status, miss, isPing, retrievals, role, results, agent, project, model, session } = request;
  return (
    <>
      {!mainRole && <p className="muted">{[formatAgentName(agent), project, model].filter(Boolean).join(' · ')}</p>}
      {mainRole && role !== mainRole && <Badge>{ROLE_LABELS[role]}</Badge>}
      {!session && <Badge>token count</Badge>}
      {status >= 400 && <Badge tone="bad">Failed: HTTP {status}</Badge>}
      {miss && <Badge tone="warn">Cache miss: {formatMissCause(miss)}</Badge>}
      {isPing && <Badge>keep-warm ping</Badge>}
      {retrievals > 0 && <Badge>{formatCount(retrievals, 'retrieval')}</Badge>}
      {results.slice(0, MAX_RESULTS_PER_ROW).map((result, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the results of a request never change their order
        <ResultLine key={index} result={result} />
      ))}
      {results.length > MAX_RESULTS_PER_ROW && <p className="muted">and {results.length - MAX_RESULTS_PER_ROW} more</p>}
      {results.length === 0 && mainRole && <span className="muted">None</span>}
    </>
  );
}

const ResultLine = ({ result }: { result: ResultSummary }) => (
  <p className="result-line">
    <ResultLink result={result} />
    <span className="muted">
      {formatCompactNumber(result.tokensBefore)}
      {!result.skipped && <span className="good"> → {formatCompactNumber(result.tokensAfter)}</span>}
    </span>
  </p>
);
