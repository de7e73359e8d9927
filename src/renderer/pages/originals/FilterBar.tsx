import { formatContentKind } from '../../../core/util/labels.ts';
import { DAY_MS, HOUR_MS } from '../../../core/util/time.ts';
import { setRouteParameters } from '../../components/navigation.ts';

interface OriginalFilters {
  query: string;
  kind: string;
  /** A key of `MAX_AGE_MS`, or empty. */
  age: string;
}

export const MAX_AGE_MS = new Map(Object.entries({ hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS }));

interface FilterBarProps {
  filters: OriginalFilters;
  kinds: string[];
}

export const FilterBar = ({ filters, kinds }: FilterBarProps) => (
  <search className="row">
    <input
      type="search"
      className="query"
      aria-label="Search originals"
      placeholder="Search words, a &quot;phrase&quot; or a hash"
      maxLength={500}
      value={filters.query}
      onChange={({ target }) => setRouteParameters({ query: target.value })}
    />
    <select
      aria-label="Content"
      value={filters.kind}
      onChange={({ target }) => setRouteParameters({ kind: target.value })}
    >
      <option value="">Any content</option>
      {kinds.map((kind) => (
        <option key={kind} value={kind}>
          {formatContentKind(kind)}
        </option>
      ))}
    </select>
    <select aria-label="Age" value={filters.age} onChange={({ target }) => setRouteParameters({ age: target.value })}>
      <option value="">Any time</option>
      {[...MAX_AGE_MS.keys()].map((unit) => (
        <option key={unit} value={unit}>
          Past {unit}
        </option>
      ))}
    </select>
  </search>
);
