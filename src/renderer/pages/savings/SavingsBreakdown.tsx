import { formatCount, formatInteger } from '../../../core/util/format.ts';
import type { SavingsAmounts } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { RowLink, Table } from '../../components/Table.tsx';
import { buildListUrl } from '../conversations/filters.ts';
import type { SavingsProps } from './Totals.tsx';

interface BreakdownItem {
  name: string;
  amount: keyof SavingsAmounts;
  isCost?: boolean;
  /** Hidden while its amount is zero. */
  isOptional?: boolean;
  url?: string;
}

export function SavingsBreakdown({ report: { totals }, range }: SavingsProps) {
  const { tokens, usd, retrievals } = totals;
  const bySavingsUrl = buildListUrl(range, { sort: 'saved' });
  const items: BreakdownItem[] = [
    { name: 'Removed by compression', amount: 'saved', url: bySavingsUrl },
    {
      name: `${formatCount(retrievals, 'retrieval')} of originals`,
      amount: 'retrievals',
      isCost: true,
      url: buildListUrl(range, { only: 'retrievals' }),
    },
    { name: 'Headroom’s tool definitions', amount: 'declarations', isCost: true },
    { name: 'Optional features (Extras)', amount: 'extras', isOptional: true, url: buildRouteUrl('extras') },
    { name: 'Net saved', amount: 'net', url: bySavingsUrl },
    { name: 'Billed by the provider', amount: 'spent', url: buildListUrl(range, { sort: 'cost' }) },
    { name: 'Possible, while only observing', amount: 'wouldHaveSaved', isOptional: true },
  ];
  const getSigned = (amounts: SavingsAmounts, { amount, isCost }: BreakdownItem): number =>
    amounts[amount] * (isCost ? -1 : 1);
  return (
    <Card title="Savings breakdown">
      <div className="savings-breakdown">
        <Table
          rows={items.filter(({ amount, isOptional }) => !isOptional || tokens[amount] || usd?.[amount])}
          getKey={({ amount }) => amount}
          columns={[
            {
              title: 'Item',
              wraps: true,
              renderCell: ({ name, amount, url }) =>
                amount === 'net' ? (
                  <strong>
                    <RowLink url={url} text={name} />
                  </strong>
                ) : (
                  <RowLink url={url} text={name} />
                ),
            },
            {
              title: 'Tokens',
              width: 96,
              numeric: true,
              renderCell: (item) => formatInteger(getSigned(tokens, item)),
            },
            { title: 'Dollars', width: 92, getUsd: (item) => usd && getSigned(usd, item) },
          ]}
        />
      </div>
      <p className="footnote">
        Agents resend the whole conversation, so a removed token counts in every request that would have carried it:
        once as a cache write, then at the lower price of a cache read.
      </p>
    </Card>
  );
}
