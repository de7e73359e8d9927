import { formatCount } from '../../../core/util/format.ts';

import { downloadFile } from '../../api/client.ts';
import { useAction, useReport } from '../../api/queries.ts';
import { type DateRange, useDateRange } from '../../components/DateRange.tsx';
import { AwaitingTraffic } from '../../components/EmptyState.tsx';
import { ErrorNotice, Notice } from '../../components/Notice.tsx';
import { buildRouteUrl, setRouteParameters, useRoute } from '../../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { RadioGroup } from '../../components/RadioGroup.tsx';
import { Breakdowns } from './Breakdowns.tsx';
import { CacheView } from './CacheView.tsx';
import { ModelPrices } from './ModelPrices.tsx';
import { SavingsBreakdown } from './SavingsBreakdown.tsx';
import { SavingsChart, type SavingsProps, SavingsSummary } from './Totals.tsx';
import { UsageView } from './UsageView.tsx';

export const savingsPage: PageEntry = {
  path: 'savings',
  title: 'Savings',
  icon: 'M3 13.5v-4M8 13.5v-11M13 13.5v-7',
  View: SavingsPage,
};

const VIEW_LABELS = { '': 'Overview', day: 'Daily usage', month: 'Monthly usage', cache: 'Prompt cache' };

function SavingsPage() {
  const [range, rangeSelector] = useDateRange();
  const requestedView = useRoute().parameters.view;
  const view = (['day', 'month', 'cache'] as const).find((name) => name === requestedView) ?? '';
  const periodName = [range.since, range.until].filter(Boolean).join('-to-') || range.period;
  const save = useAction((format: 'csv' | 'json') =>
    downloadFile('GET /control/savings/export', { ...range, format }, `headroom-savings-${periodName}.${format}`),
  );
  const exportButtons = (['csv', 'json'] as const).map((format) => (
    <button key={format} type="button" className="button" onClick={() => save.mutate(format)}>
      Export {format.toUpperCase()}
    </button>
  ));
  return (
    <Page title="Savings" actions={rangeSelector}>
      <div className="row savings-views">
        <RadioGroup label="View" options={VIEW_LABELS} value={view} onChange={(view) => setRouteParameters({ view })} />
        <span className="row">{exportButtons}</span>
      </div>
      <ErrorNotice error={save.error} />
      {view === '' && <Overview range={range} />}
      {view === 'cache' && <CacheView range={range} />}
      {(view === 'day' || view === 'month') && <UsageView key={view} range={range} by={view} />}
    </Page>
  );
}

const Overview = ({ range }: { range: DateRange }) => (
  <QueryResult query={useReport('GET /control/savings', range)}>
    {(report) => <SavingsDetails report={report} range={range} />}
  </QueryResult>
);

function SavingsDetails({ report, range }: SavingsProps) {
  const { totals, traffic } = report;
  if (totals.requests === 0) {
    return (
      <AwaitingTraffic title="No requests in this period">
        Savings appear here with the first request that an agent sends through Headroom.
      </AwaitingTraffic>
    );
  }
  return (
    <>
      {traffic.rejected > 0 && (
        <Notice tone="warn">
          The provider rejected {formatCount(traffic.rejected, 'request')} that Headroom had changed.{' '}
          <a href={buildRouteUrl('requests', { only: 'rejected' })}>See the requests</a>.
        </Notice>
      )}
      {traffic.droppedReasoning > 0 && (
        <Notice tone="warn">
          The provider dropped {formatCount(traffic.droppedReasoning, 'block')} of the model’s earlier reasoning,
          because Headroom had changed text before it. <a href={buildRouteUrl('extras')}>History pruning</a> does that
          when set to Always.
        </Notice>
      )}
      <SavingsSummary report={report} />
      <ModelPrices report={report} />
      <div className="columns leading">
        <SavingsChart report={report} />
        <SavingsBreakdown report={report} range={range} />
      </div>
      <Breakdowns report={report} range={range} />
    </>
  );
}
