import {
  createUsdFormatter,
  formatCompactNumber,
  formatInteger,
  formatPrecisePercent,
  UNKNOWN_VALUE,
} from '../../../core/util/format.ts';
import type { CacheReport, CacheTokens } from '../../../main/api/index.ts';
import { useReport } from '../../api/queries.ts';
import { Card, Stat, Stats } from '../../components/Card.tsx';
import { Chart, type ChartSeries, STEP_FORMATTERS } from '../../components/Chart.tsx';
import type { DateRange } from '../../components/DateRange.tsx';
import { AwaitingTraffic } from '../../components/EmptyState.tsx';
import { QueryResult } from '../../components/Page.tsx';
import { SubscriptionNote } from '../../components/SubscriptionNote.tsx';
import { Term } from '../../components/Term.tsx';
import { buildDayListUrl } from '../conversations/filters.ts';
import { MissTables } from './MissTables.tsx';

const WRITE_SERIES: ChartSeries<CacheTokens>[] = [
  { name: 'Cached for 5 minutes', color: 'var(--accent-light)', getValue: ({ writtenShort }) => writtenShort },
  { name: 'Cached for 1 hour', color: 'var(--accent)', getValue: ({ writtenLong }) => writtenLong },
  { name: 'Not cached', color: 'var(--muted)', getValue: ({ uncached }) => uncached },
];

const TTL_LABELS = { short: '5 minutes', long: '1 hour' };

export const CacheView = ({ range }: { range: DateRange }) => (
  <QueryResult query={useReport('GET /control/cache', range)}>
    {(report) => <CacheDetails report={report} range={range} />}
  </QueryResult>
);

function CacheDetails({ report, range }: { report: CacheReport; range: DateRange }) {
  const { hitRate, series, step } = report;
  if (hitRate === null) {
    return (
      <AwaitingTraffic title="No requests in this period">
        Providers bill a repeated prompt at a much lower cache price. Once an agent is at work, this page shows how
        often that happens, and explains every miss.
      </AwaitingTraffic>
    );
  }
  const chartTitle = `New input tokens, and how long they were then cached, by ${step}`;
  return (
    <>
      <CacheSummary report={report} />
      <Card title={chartTitle} aside="For OpenAI, read 30 minutes and 12 hours">
        <Chart
          label={chartTitle}
          points={series}
          formatTime={STEP_FORMATTERS[step]}
          series={WRITE_SERIES}
          format={formatCompactNumber}
          buildUrl={({ at }) => buildDayListUrl(at, 'misses')}
        />
      </Card>
      <MissTables report={report} range={range} />
      <SubscriptionNote />
    </>
  );
}

function CacheSummary({ report: { hitRate, totals, missesByCause, lifetimes } }: { report: CacheReport }) {
  const sumMisses = (field: 'misses' | 'tokens') => missesByCause.reduce((total, cause) => total + cause[field], 0);
  const formatAmount = createUsdFormatter([lifetimes?.shortUsd, lifetimes?.longUsd]);
  return (
    <Stats>
      <Stat
        label="Input read from the cache"
        value={formatPrecisePercent(hitRate)}
        tone="good"
        note={`${formatCompactNumber(totals.read)} tokens at the lower price`}
      />
      <Stat
        label="Tokens written to the cache"
        value={formatCompactNumber(totals.writtenShort + totals.writtenLong)}
        note={`${formatCompactNumber(totals.writtenShort)} for 5 minutes, ${formatCompactNumber(totals.writtenLong)} for 1 hour`}
      />
      <Stat
        label={
          <Term explanation="A request that could not use the cached conversation, and paid for it again.">
            Cache misses
          </Term>
        }
        value={formatInteger(sumMisses('misses'))}
        note={`${formatCompactNumber(sumMisses('tokens'))} tokens billed again`}
      />
      <Stat
        label={
          <Term explanation="An agent can ask for a longer cache duration (TTL), which costs more per write but survives longer pauses. This compares both for your requests.">
            Best cache duration for you
          </Term>
        }
        value={lifetimes ? TTL_LABELS[lifetimes.cheaper] : UNKNOWN_VALUE}
        note={
          lifetimes
            ? `Input would cost ${formatAmount(lifetimes.shortUsd)} at 5 minutes, ${formatAmount(lifetimes.longUsd)} at 1 hour`
            : 'No request here had a choice of duration'
        }
      />
    </Stats>
  );
}
