import { formatInteger } from '../../../core/util/format.ts';
import {
  formatAgentName,
  formatContentKind,
  formatProjectName,
  formatSkipReason,
  NO_PROJECT,
} from '../../../core/util/labels.ts';
import type { NamedSavingsTotals } from '../../../main/api/index.ts';
import { BreakdownCard } from '../../components/BreakdownCard.tsx';
import { Card } from '../../components/Card.tsx';
import { RowLink, Table } from '../../components/Table.tsx';
import { buildListUrl } from '../conversations/filters.ts';
import type { SavingsProps } from './Totals.tsx';

const MAX_BREAKDOWN_ROWS = 20;

const DIMENSIONS = {
  kind: { heading: 'Content', formatName: formatContentKind },
  project: { heading: 'Project', formatName: formatProjectName },
  agent: { heading: 'Agent', formatName: formatAgentName },
  model: { heading: 'Model', formatName: String },
};

export function Breakdowns({ report, range }: SavingsProps) {
  const { totals, traffic, skipped } = report;
  const renderBreakdown = (dimension: keyof typeof DIMENSIONS, rows: NamedSavingsTotals[]) => {
    const { heading, formatName } = DIMENSIONS[dimension];
    return (
      <BreakdownCard
        title={`Net saved by ${heading.toLowerCase()}`}
        nameHeading={heading}
        maxRowCount={MAX_BREAKDOWN_ROWS}
        rows={rows.map(({ name, tokens, usd }) => ({
          name: formatName(name),
          tokens: tokens.net,
          usd: usd?.net ?? null,
          url: buildListUrl(range, { [dimension]: name || NO_PROJECT, sort: 'saved' }),
        }))}
        emptyText="Nothing was compressed yet. The reasons are under “Tool results sent unchanged”."
      />
    );
  };
  return (
    <div className="columns">
      <div className="stack">
        {renderBreakdown('kind', report.byKind)}
        {renderBreakdown('project', report.byProject)}
        <CountCard
          title="Tool results sent unchanged"
          headings={['Reason', 'Results']}
          rows={skipped.map(({ reason, results }) => [
            formatSkipReason(reason),
            results,
            buildListUrl(range, { skipped: reason }),
          ])}
        />
      </div>
      <div className="stack">
        {renderBreakdown('agent', report.byAgent)}
        {renderBreakdown('model', report.byModel)}
        <CountCard
          title="Requests"
          headings={['Type', 'Requests']}
          rows={[
            ['To a model', totals.requests, buildListUrl(range, { sort: 'requests' })],
            ['Of those, failed', traffic.failed, buildListUrl(range, { only: 'failed' })],
            ['Model requests with no usage reported', traffic.unmetered, buildListUrl(range, { only: 'unmetered' })],
            ['Other API calls, such as counting tokens', traffic.relayed],
          ]}
        />
      </div>
    </div>
  );
}

interface CountCardProps {
  title: string;
  headings: [name: string, count: string];
  rows: [name: string, count: number, url?: string][];
}

const CountCard = ({ title, headings, rows }: CountCardProps) => (
  <Card title={title}>
    <Table
      rows={rows}
      getKey={([name]) => name}
      emptyText="None in this period."
      columns={[
        {
          title: headings[0],
          renderCell: ([name, count, url]) => <RowLink url={count > 0 ? url : undefined} text={name} />,
        },
        { title: headings[1], width: 88, numeric: true, renderCell: ([, count]) => formatInteger(count) },
      ]}
    />
  </Card>
);
