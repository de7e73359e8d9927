import { formatLocalDate } from '../../../core/util/format.ts';
import type { ConversationQuery } from '../../../main/api/index.ts';
import type { DateRange } from '../../components/DateRange.tsx';
import { buildRouteUrl, useRoute } from '../../components/navigation.ts';

export const FILTER_NAMES = ['query', 'agent', 'project', 'model', 'kind', 'skipped', 'miss', 'only'] as const;

export type ConversationFilters = Pick<ConversationQuery, (typeof FILTER_NAMES)[number]>;

/** The filters in the URL. The service validates them. */
export function useFilters(): ConversationFilters {
  const { parameters } = useRoute();
  return Object.fromEntries(FILTER_NAMES.map((name) => [name, parameters[name]]));
}

/** Links to the conversations behind one row of a report. */
export const buildListUrl = (range: DateRange, query: Omit<ConversationQuery, 'period'>): string =>
  buildRouteUrl('conversations', range, query);

/** Links to the conversations of the day that contains `timestamp`. */
export function buildDayListUrl(timestamp: number, sort: ConversationQuery['sort']): string {
  const day = formatLocalDate(timestamp);
  return buildRouteUrl('conversations', { since: day, until: day, sort });
}
