import { useMemo, useSyncExternalStore } from 'react';

/** The query of a route. An empty or `undefined` value is left out of the URL. */
type RouteParameters = Record<string, string | number | undefined>;

interface Route {
  page: string;
  item: string;
  version: string;
  parameters: Record<string, string | undefined>;
}

const listeners = new Set<() => void>();
// React renders between two DOM listeners, so with one each, the old page would render once with the new page's URL.
addEventListener('hashchange', () => {
  for (const listener of listeners) listener();
});

function subscribeToHashChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Parses `#/page/item/version?name=value`, in which everything after the page is optional. */
function parseRoute(fragment: string): Route {
  const [path = '', ...query] = fragment.split('?');
  const [, page = '', item = '', version = ''] = path.split('/');
  return { page, item, version, parameters: Object.fromEntries(new URLSearchParams(query.join('?'))) };
}

export function useRoute(): Route {
  const fragment = useSyncExternalStore(subscribeToHashChange, () => location.hash);
  return useMemo(() => parseRoute(fragment), [fragment]);
}

/** `buildRouteUrl('requests', 7, { agent: 'codex' })` is `#/requests/7?agent=codex`. Only parameters are encoded. */
export function buildRouteUrl(...parts: (string | number | RouteParameters)[]): string {
  const segments = parts.filter((part) => typeof part !== 'object' && part !== '');
  const entries = parts.flatMap((part) => (typeof part === 'object' ? Object.entries(part) : []));
  const query = new URLSearchParams(
    entries.flatMap(([name, value = '']) => (value === '' ? [] : [[name, String(value)]])),
  );
  return `#/${segments.join('/')}${query.size > 0 ? `?${query}` : ''}`;
}

/** Merges `changes` into the current URL's parameters, without adding a history entry. */
export function setRouteParameters(changes: RouteParameters): void {
  const { page, item, version, parameters } = parseRoute(location.hash);
  history.replaceState(null, '', buildRouteUrl(page, item, version, { ...parameters, ...changes }));
  // Dispatched synchronously, so that a text field whose value is a parameter keeps its caret position.
  dispatchEvent(new HashChangeEvent('hashchange'));
}
