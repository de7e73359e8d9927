import { formatCompactNumber } from '../../core/util/format.ts';
import { Card } from './Card.tsx';
import { Meter } from './Meter.tsx';
import { RowLink, Table } from './Table.tsx';

interface BreakdownRow {
  name: string;
  tokens: number;
  usd: number | null;
  url?: string;
}

interface BreakdownCardProps {
  title: string;
  nameHeading: string;
  rows: BreakdownRow[];
  maxRowCount?: number;
  emptyText: string;
}

/** Shows each row's ratio of the total: in dollars, or in tokens if no row has a price. */
export function BreakdownCard({ title, nameHeading, rows, maxRowCount = Infinity, emptyText }: BreakdownCardProps) {
  const isPriced = rows.some(({ usd }) => usd !== null);
  const getAmount = ({ usd, tokens }: BreakdownRow): number => (isPriced ? (usd ?? 0) : tokens);
  const total = rows.reduce((sum, row) => sum + Math.abs(getAmount(row)), 0) || 1;
  const renderMeter = (row: BreakdownRow) => (
    <Meter ratio={Math.abs(getAmount(row)) / total} tone={getAmount(row) < 0 ? 'bad' : 'good'} />
  );
  return (
    <Card title={title} aside={rows.length > maxRowCount && `The first ${maxRowCount} of ${rows.length}`}>
      <Table
        rows={rows.slice(0, maxRowCount)}
        getKey={({ name }) => name}
        emptyText={emptyText}
        columns={[
          { title: nameHeading, renderCell: ({ name, url }) => <RowLink url={url} text={name} /> },
          { title: 'Share', width: 96, renderCell: renderMeter },
          { title: 'Tokens', width: 68, numeric: true, renderCell: ({ tokens }) => formatCompactNumber(tokens) },
          { title: 'Dollars', width: 88, getUsd: ({ usd }) => usd, renderUnpriced: () => 'unpriced' },
        ]}
      />
    </Card>
  );
}
