import { formatCompactNumber, formatInteger } from '../../../core/util/format.ts';
import type { UsageReport } from '../../../main/api/index.ts';
import { useReport } from '../../api/queries.ts';
import type { DateRange } from '../../components/DateRange.tsx';
import { QueryResult } from '../../components/Page.tsx';
import { SubscriptionNote } from '../../components/SubscriptionNote.tsx';
import { Table, type TableColumn } from '../../components/Table.tsx';
import { buildListUrl } from '../conversations/filters.ts';

type UsageRow = UsageReport['rows'][number];

const TOTAL_NAME = 'Total';

const createTokenColumn = (title: string, getTokens: (usage: UsageRow['usage']) => number): TableColumn<UsageRow> => ({
  title,
  width: 86,
  numeric: true,
  renderCell: ({ usage }) => formatCompactNumber(getTokens(usage)),
});

const AMOUNT_COLUMNS: TableColumn<UsageRow>[] = [
  { title: 'Models', minor: true, renderCell: ({ models }) => <span className="muted">{models.join(', ')}</span> },
  { title: 'Requests', width: 76, numeric: true, minor: true, renderCell: ({ requests }) => formatInteger(requests) },
  createTokenColumn('Cache read', ({ cacheRead }) => cacheRead),
  createTokenColumn('Cache write', ({ cacheWrite, cacheWriteLong }) => cacheWrite + cacheWriteLong),
  createTokenColumn('Uncached input', ({ input }) => input),
  createTokenColumn('Output', ({ output }) => output),
  { title: 'Cost', width: 88, getUsd: ({ usd }) => usd?.spent },
  { title: 'Net saved', width: 96, getUsd: ({ usd }) => usd?.net },
];

/** Returns the days of `range` that are in `date`, which is a day or a month. */
function intersectRange(range: DateRange, date: string, rangeStart: string): DateRange {
  const [year = 0, month = 0, day] = date.split('-').map(Number);
  const [first, last] = day ? [date, date] : [`${date}-01`, `${date}-${new Date(year, month, 0).getDate()}`];
  return {
    ...range,
    since: first > rangeStart ? first : rangeStart,
    until: range.until && range.until < last ? range.until : last,
  };
}

export function UsageView({ range, by }: { range: DateRange; by: 'day' | 'month' }) {
  const query = useReport('GET /control/usage', { ...range, by });
  const createDateColumn = ({ since }: UsageReport): TableColumn<UsageRow> => ({
    title: by === 'day' ? 'Day' : 'Month',
    width: 104,
    renderCell: ({ name }) => (
      <a
        className="row-link"
        href={buildListUrl(name === TOTAL_NAME ? range : intersectRange(range, name, since), { sort: 'cost' })}
      >
        {name}
      </a>
    ),
  });
  return (
    <QueryResult query={query}>
      {(report) => (
        <>
          <div className="card usage-table">
            <Table
              columns={[createDateColumn(report), ...AMOUNT_COLUMNS]}
              rows={report.rows.length > 0 ? [{ ...report.totals, name: TOTAL_NAME }, ...report.rows.toReversed()] : []}
              getKey={({ name }) => name}
              emptyText="No requests in this period."
            />
            <p className="footnote">Token counts are the provider’s. Select a row to see its conversations.</p>
          </div>
          <SubscriptionNote />
        </>
      )}
    </QueryResult>
  );
}
