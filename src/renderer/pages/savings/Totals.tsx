import { useState } from 'react';
import {
  formatAxisUsd,
  formatBillChange,
  formatCompactNumber,
  formatCount,
  formatCoverage,
  formatMilliseconds,
  formatUsd,
} from '../../../core/util/format.ts';
import type { SavingsReport, SavingsTotals } from '../../../main/api/index.ts';
import { useStatus } from '../../api/queries.ts';
import { Card, Stat, Stats } from '../../components/Card.tsx';
import { Chart, STEP_FORMATTERS } from '../../components/Chart.tsx';
import type { DateRange } from '../../components/DateRange.tsx';
import { RadioGroup } from '../../components/RadioGroup.tsx';
import { AtApiPrices } from '../../components/Term.tsx';
import { buildDayListUrl } from '../conversations/filters.ts';

export interface SavingsProps {
  report: SavingsReport;
  range: DateRange;
}

export function SavingsSummary({ report: { totals, apiEquivalent, delayMs } }: Pick<SavingsProps, 'report'>) {
  const today = useStatus().data?.today;
  return (
    <Stats>
      <Stat
        label={<>Net saved {apiEquivalent && <AtApiPrices />}</>}
        value={formatUsd(totals.usd?.net)}
        tone={(totals.usd ?? totals.tokens).net < 0 ? 'bad' : 'good'}
        note={formatBillChange(totals.netShare) + (totals.unpricedRequests > 0 ? `, ${formatCoverage(totals)}` : '')}
      />
      <Stat
        label="Tokens saved"
        value={formatCompactNumber(totals.tokens.net)}
        note={`${formatCount(totals.shortened, 'tool result')} compressed`}
      />
      <Stat
        label="Saved today"
        value={formatUsd(today?.usd?.net)}
        note={`${formatCompactNumber(today?.tokens.net)} tokens`}
      />
      <Stat
        label="Latency added per request"
        value={formatMilliseconds(delayMs?.p50)}
        note={`Median; 99% are under ${formatMilliseconds(delayMs?.p99)}`}
      />
    </Stats>
  );
}

export function SavingsChart({ report: { series, step, totals } }: Pick<SavingsProps, 'report'>) {
  const [selectedUnit, setSelectedUnit] = useState<'usd' | 'tokens'>('usd');
  const unit = totals.usd ? selectedUnit : 'tokens';
  const title = `Net saved by ${step}`;
  const unitSelector = (
    <RadioGroup label="Unit" options={{ usd: 'Dollars', tokens: 'Tokens' }} value={unit} onChange={setSelectedUnit} />
  );
  return (
    <Card title={title} aside={totals.usd && unitSelector}>
      <Chart
        label={title}
        points={series}
        formatTime={STEP_FORMATTERS[step]}
        buildUrl={({ at }) => buildDayListUrl(at, 'saved')}
        format={unit === 'usd' ? formatAxisUsd : formatCompactNumber}
        series={[
          { name: 'Net saved', color: 'var(--accent)', getValue: (point: SavingsTotals) => point[unit]?.net ?? null },
        ]}
      />
    </Card>
  );
}
