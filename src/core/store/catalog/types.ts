import type { ContentKind } from '../../compress/types.ts';

export interface CatalogFilters {
  /** Words or "quoted phrases" that must all occur in the text, label or hash. Case-insensitive. */
  query?: string;
  kind?: string;
  since?: number;
  /** Pagination cursor: the `next` of the previous page. */
  before?: number;
}

/** A match and its surrounding text. */
export interface SearchExcerpt {
  lead: string;
  match: string;
  trail: string;
}

/** The metadata of an original. */
export interface CatalogEntry {
  hash: string;
  label: string;
  kind: ContentKind | null;
  createdAt: number;
  chars: number;
  sentChars: number | null;
  excerpt?: SearchExcerpt;
}

/** One page of originals, newest first. `count`, `bytes` and `kinds` cover the entire store. */
export interface CatalogPage {
  entries: CatalogEntry[];
  /** The cursor of the next page. Absent if there are no more rows. */
  next?: number;
  /** The parsed terms of the query. */
  terms: string[];
  count: number;
  bytes: number;
  kinds: ContentKind[];
  /** The number of originals not yet indexed. Each search indexes more of them. */
  unindexed: number;
}
