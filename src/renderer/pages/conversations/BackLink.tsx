import { useEffect } from 'react';
import { buildRouteUrl, useRoute } from '../../components/navigation.ts';

let listUrl = buildRouteUrl('conversations');

/** Makes `BackLink` return to the current filters. */
export function useAsBackLinkTarget(): void {
  const { parameters } = useRoute();
  useEffect(() => {
    listUrl = buildRouteUrl('conversations', parameters);
  }, [parameters]);
}

export const BackLink = () => (
  <a className="back-link" href={listUrl}>
    ← All conversations
  </a>
);
