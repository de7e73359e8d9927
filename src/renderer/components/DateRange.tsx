import { formatLocalDate } from '../../core/util/format.ts';
import { setRouteParameters, useRoute } from './navigation.ts';
import { usePeriod } from './Period.tsx';

const DATE_PATTERN = /^\d{4}-\d\d-\d\d$/;

/** Like `usePeriod`, but the URL's `since` and `until` parameters override the period. */
export function useDateRange() {
  const [period, periodSelector] = usePeriod();
  const { parameters } = useRoute();
  const [since, until] = [parameters.since, parameters.until].map((date) => date?.match(DATE_PATTERN)?.[0]);
  const renderDateInput = (name: string, label: string, value = '') => (
    <input
      type="date"
      aria-label={label}
      max="9999-12-31"
      value={value}
      // The value is empty while the user retypes a part of the date.
      onChange={({ target }) => target.value && setRouteParameters({ [name]: target.value })}
    />
  );
  const today = new Date();
  const currentMonth = { until: formatLocalDate(today.getTime()), since: formatLocalDate(today.setDate(1)) };
  const selector =
    since || until ? (
      <>
        {renderDateInput('since', 'First day', since)} to {renderDateInput('until', 'Last day', until)}
        <button type="button" className="button" onClick={() => setRouteParameters({ since: '', until: '' })}>
          Clear dates
        </button>
      </>
    ) : (
      <>
        {periodSelector}
        <button type="button" className="button" onClick={() => setRouteParameters(currentMonth)}>
          Dates…
        </button>
      </>
    );
  return [{ period, since, until }, selector] as const;
}

export type DateRange = ReturnType<typeof useDateRange>[0];
