import { formatInteger } from '../../../core/util/format.ts';
import type { CacheReport } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';
import type { DateRange } from '../../components/DateRange.tsx';
import { Table, type TableColumn } from '../../components/Table.tsx';
import { buildListUrl } from '../conversations/filters.ts';
import { MISS_COST_COLUMNS, MissCause } from '../conversations/MissList.tsx';

const BREAKER_COLUMNS: TableColumn<CacheReport['breakers'][number]>[] = [
  {
    title: 'What changes, and the fix',
    wraps: true,
    renderCell: ({ what, fix }) => (
      <>
        {what}
        <p className="muted">{fix}</p>
      </>
    ),
  },
  { title: 'Requests', width: 80, numeric: true, renderCell: ({ requests }) => formatInteger(requests) },
  ...MISS_COST_COLUMNS,
];

export const MissTables = ({
  report: { missesByCause, breakers },
  range,
}: {
  report: CacheReport;
  range: DateRange;
}) => (
  <>
    <Card title="Cache misses by cause" aside="Select a cause to see its conversations">
      <Table
        rows={missesByCause}
        getKey={({ cause }) => cause}
        emptyText="No miss in this period. Every request read what the one before it had cached."
        columns={[
          {
            title: 'Cause',
            wraps: true,
            renderCell: ({ cause }) => (
              <MissCause cause={cause} url={buildListUrl(range, { miss: cause, sort: 'misses' })} />
            ),
          },
          { title: 'Misses', width: 80, numeric: true, renderCell: ({ misses }) => formatInteger(misses) },
          ...MISS_COST_COLUMNS,
        ]}
      />
    </Card>
    {breakers.length > 0 && (
      <Card title="What breaks the cache" aside="Changes in the same request each show its full cost">
        <Table rows={breakers} getKey={({ what }) => what} columns={BREAKER_COLUMNS} />
      </Card>
    )}
  </>
);
