import type { UseInfiniteQueryResult } from '@tanstack/react-query';

type PagedQuery = Pick<UseInfiniteQueryResult, 'hasNextPage' | 'isFetchingNextPage' | 'fetchNextPage'>;

export const LoadMoreButton = ({ query, label = 'Show older' }: { query: PagedQuery; label?: string }) =>
  query.hasNextPage && (
    <button type="button" className="more" onClick={() => query.fetchNextPage()}>
      {query.isFetchingNextPage ? 'Loading…' : label}
    </button>
  );
