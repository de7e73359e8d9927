import { useEffect } from 'react';
import type { Period } from '../../main/api/index.ts';
import { setRouteParameters, useRoute } from './navigation.ts';
import { RadioGroup } from './RadioGroup.tsx';

const PERIODS: Record<Period, string> = { today: 'Today', '7d': '7 days', '30d': '30 days', all: 'All' };

let lastPeriod: Period = '30d';

const isPeriod = (text = ''): text is Period => Object.hasOwn(PERIODS, text);

/** Returns the URL's `period` parameter and its selector. Without the parameter, the last page's period applies. */
export function usePeriod() {
  const requestedPeriod = useRoute().parameters.period;
  const period = isPeriod(requestedPeriod) ? requestedPeriod : lastPeriod;
  useEffect(() => {
    lastPeriod = period;
  }, [period]);
  const periodSelector = (
    <RadioGroup label="Period" options={PERIODS} value={period} onChange={(period) => setRouteParameters({ period })} />
  );
  return [period, periodSelector] as const;
}
