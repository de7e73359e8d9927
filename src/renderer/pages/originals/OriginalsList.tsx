import { useEffect, useMemo, useState } from 'react';
import { formatBytes, formatCount } from '../../../core/util/format.ts';
import { callRoute } from '../../api/client.ts';
import { useAction, usePages } from '../../api/queries.ts';
import { Dialog } from '../../components/Dialog.tsx';
import { AwaitingTraffic, EmptyState } from '../../components/EmptyState.tsx';
import { LoadMoreButton } from '../../components/LoadMoreButton.tsx';
import { useRoute } from '../../components/navigation.ts';
import { Page, QueryResult } from '../../components/Page.tsx';
import { DeletionNotice } from './DeletionNotice.tsx';
import { FilterBar, MAX_AGE_MS } from './FilterBar.tsx';
import { OriginalsTable } from './OriginalsTable.tsx';

export function OriginalsList() {
  const { query: searchText = '', kind = '', age = '' } = useRoute().parameters;
  const maxAgeMs = MAX_AGE_MS.get(age);
  const since = useMemo(() => (maxAgeMs ? Date.now() - maxAgeMs : undefined), [maxAgeMs]);
  const query = usePages('GET /control/originals', { query: searchText, kind, since });
  const [isPurging, setPurging] = useState(false);
  const firstPage = query.data?.pages[0];
  const entries = query.data?.pages.flatMap((page) => page.entries) ?? [];

  // The service indexes and scans in batches, so a search of a large store takes several calls.
  const { isFetching, isError, hasNextPage, refetch, fetchNextPage } = query;
  const isIndexing = (firstPage?.unindexed ?? 0) > 0;
  const isSearching = isIndexing || (hasNextPage && entries.length === 0);
  useEffect(() => {
    if (isSearching && !isFetching && !isError) (isIndexing ? refetch : fetchNextPage)();
  });

  const actions = firstPage && firstPage.count > 0 && (
    <>
      <span className="muted">
        {formatCount(firstPage.count, 'original')} · {formatBytes(firstPage.bytes)}
      </span>
      <button type="button" className="button" onClick={() => setPurging(true)}>
        Delete all
      </button>
    </>
  );
  return (
    <Page title="Originals" actions={actions}>
      <QueryResult query={{ data: firstPage, error: query.error }}>
        {({ count, kinds, unindexed }) =>
          count === 0 ? (
            <AwaitingTraffic title="No originals stored">
              Whenever Headroom compresses a tool result, the original is stored here, for the agent to retrieve and for
              you to inspect.
            </AwaitingTraffic>
          ) : (
            <>
              <p className="muted">
                The complete text of each tool result that Headroom compressed, once for identical results. Open one to
                compare it with what the model received.
              </p>
              <FilterBar filters={{ query: searchText, kind, age }} kinds={kinds} />
              {isSearching && (
                <p role="status">Searching… {isIndexing && `${formatCount(unindexed, 'original')} to index.`}</p>
              )}
              <div className="card">
                <OriginalsTable entries={entries} />
                {entries.length === 0 && !isSearching && (
                  <EmptyState title="Nothing matches">
                    <p>
                      Every word must occur in the text, its command or its hash. Try fewer words, or wider filters.
                    </p>
                  </EmptyState>
                )}
                <LoadMoreButton query={query} />
              </div>
            </>
          )
        }
      </QueryResult>
      {isPurging && <PurgeDialog onClose={() => setPurging(false)} />}
    </Page>
  );
}

function PurgeDialog({ onClose }: { onClose(): void }) {
  const action = useAction(() => callRoute('DELETE /control/originals'));
  return (
    <Dialog
      title="Delete all originals?"
      confirm={{ label: 'Delete all', action, destructive: true }}
      onClose={onClose}
    >
      <p>
        All originals, compressed texts, commands and conversation titles are erased from every file. This cannot be
        undone.
      </p>
      <DeletionNotice />
    </Dialog>
  );
}
