import {
  formatAgentName,
  formatContentKind,
  formatMissCause,
  formatProjectName,
  formatSkipReason,
  NO_PROJECT,
} from '../../../core/util/labels.ts';
import type { ConversationState, NamedSavingsTotals } from '../../../main/api/index.ts';
import { useReport } from '../../api/queries.ts';
import type { DateRange } from '../../components/DateRange.tsx';
import { setRouteParameters } from '../../components/navigation.ts';
import { type ConversationFilters, useFilters } from './filters.ts';

const STATE_LABELS: Record<ConversationState, string> = {
  cached: 'Cache not expired',
  missed: 'With cache misses',
  retrievals: 'With retrievals',
  failed: 'With failed requests',
  rejected: 'With rejected requests',
  unmetered: 'With unreported usage',
};

/** These filters come from links on Savings, so they can only be removed here. */
const CHIP_FORMATTERS = {
  kind: (kind: string) => `Savings on: ${formatContentKind(kind)}`,
  skipped: (reason: string) => `Sent unchanged: ${formatSkipReason(reason)}`,
  miss: (cause: string) => `Cache miss: ${formatMissCause(cause)}`,
};

/** Any change returns to the first page. */
export const setFilters = (changes: Record<string, string | undefined>): void =>
  setRouteParameters({ ...changes, offset: undefined });

export function FilterBar({ range }: { range: DateRange }) {
  const filters = useFilters();
  const { byAgent, byProject, byModel } = useReport('GET /control/savings', range).data ?? {};
  const listNames = (rows: NamedSavingsTotals[] = []) => rows.map(({ name }) => name || NO_PROJECT).sort();
  return (
    <search className="row conversation-filters">
      <input
        type="search"
        aria-label="Search conversations"
        placeholder="Search titles, projects and session ids"
        maxLength={500}
        value={filters.query ?? ''}
        onChange={({ target }) => setFilters({ query: target.value })}
      />
      <FilterSelect name="agent" label="Agent" options={listNames(byAgent)} formatOption={formatAgentName} />
      <FilterSelect name="project" label="Project" options={listNames(byProject)} formatOption={formatProjectName} />
      <FilterSelect name="model" label="Model" options={listNames(byModel)} formatOption={String} />
      <FilterSelect
        name="only"
        label="State"
        options={Object.keys(STATE_LABELS)}
        formatOption={(state) => STATE_LABELS[state as ConversationState]}
      />
      {Object.entries(CHIP_FORMATTERS).map(([name, formatChip]) => {
        const value = filters[name as keyof ConversationFilters];
        return (
          value && (
            <button
              key={name}
              type="button"
              className="button chip"
              title="Remove this filter"
              onClick={() => setFilters({ [name]: '' })}
            >
              <span>{formatChip(value)}</span> ×
            </button>
          )
        );
      })}
    </search>
  );
}

interface FilterSelectProps {
  name: keyof ConversationFilters;
  label: string;
  options: string[];
  formatOption(option: string): string;
}

function FilterSelect({ name, label, options, formatOption }: FilterSelectProps) {
  const value = useFilters()[name] ?? '';
  return (
    <select aria-label={label} value={value} onChange={({ target }) => setFilters({ [name]: target.value })}>
      <option value="">Any {label.toLowerCase()}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {formatOption(option)}
        </option>
      ))}
    </select>
  );
}
