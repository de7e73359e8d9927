import { parseRecords } from '../../../core/retrieve/records/parser.ts';
import { OriginalsCatalog } from '../../../core/store/catalog/index.ts';
import { OriginalsSearchIndex } from '../../../core/store/catalog/search-index.ts';
import type { CatalogFilters } from '../../../core/store/catalog/types.ts';
import { STORE_MIGRATIONS } from '../../../core/store/schema.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { openDatabase } from '../../platform/databases.ts';

export interface OriginalsTaskInput {
  paths: DataPaths;
  operation: keyof typeof OPERATIONS;
  hash?: string;
  compression?: string;
  filters?: CatalogFilters;
}

/** Each returns the response body, or `undefined` if no original has `hash`. */
const OPERATIONS = {
  list: async (catalog, { filters = {} }) => JSON.stringify(await catalog.list(filters)),
  async read(catalog, { hash = '', compression }) {
    const original = await catalog.getOriginal(hash, compression);
    return original && JSON.stringify(original);
  },
  async text(catalog, { hash = '' }) {
    const { text, picture: image } = (await catalog.getOriginal(hash)) ?? {};
    return image ? Uint8Array.from(Buffer.from(image.data, 'base64')) : text;
  },
  async records(catalog, { hash = '' }) {
    const original = await catalog.getOriginal(hash);
    return original && JSON.stringify((await parseRecords(original.text)) ?? { fields: [], records: [] });
  },
  remove: async (catalog, { hash = '' }) => ((await catalog.remove(hash)) ? JSON.stringify({ deleted: 1 }) : undefined),
  purge: async (catalog) => JSON.stringify({ deleted: await catalog.purge() }),
  prune: (catalog) => void catalog.pruneIndex(),
} satisfies Record<string, CatalogOperation>;

type ResponseBody = string | Uint8Array | undefined;
type CatalogOperation = (
  catalog: OriginalsCatalog,
  request: { hash?: string; compression?: string; filters?: CatalogFilters },
) => ResponseBody | Promise<ResponseBody>;

/** Returns the response body as bytes, so that the main thread neither parses nor serializes a large original. */
export async function runCatalogOperation(request: OriginalsTaskInput): Promise<Uint8Array | undefined> {
  const catalog = await openCatalog(request.paths);
  try {
    const body = await OPERATIONS[request.operation](catalog, request);
    return typeof body === 'string' ? new TextEncoder().encode(body) : body;
  } finally {
    await catalog.close();
  }
}

async function openCatalog(paths: DataPaths): Promise<OriginalsCatalog> {
  const database = await openDatabase(paths, 'store', STORE_MIGRATIONS);
  const searchIndex = paths.postgres ? undefined : new OriginalsSearchIndex(paths.searchIndex, paths.store);
  return new OriginalsCatalog(database, searchIndex);
}
