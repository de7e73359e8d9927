// One original can be sent in several forms: with other markers, without omissions, or with back-references.
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { queryJsonDocuments, type SqlDatabase, type SqlStatement } from '../db/sql-database.ts';
import { hashText } from '../util/hash.ts';
import type { Original } from './types.ts';

type Compression = Omit<Original, 'hash' | 'text' | 'picture'>;

/** One row of the `compressions` table. Stored as JSON. */
interface StoredCompression extends Compression {
  /** Replaces a long `sent`: its Zstandard frame in base64, with the original's text as the dictionary. */
  sentDelta?: string;
}

const MIN_DELTA_CHARS = 1000;
/** The dictionary is a further copy of the original. */
const MAX_DICTIONARY_CHARS = 2_000_000;
const DELTA_PARAMETERS = { [constants.ZSTD_c_compressionLevel]: 1, [constants.ZSTD_c_checksumFlag]: 1 };

/** Identifies a compression among those of its original. `sent` is the text that the model received. */
export const computeCompressionId = (sent: string): string => hashText(sent);

/** Separates `original` into the documents of the `originals` and `compressions` tables. */
export function splitOriginal({ sent, marks, sentPicture, ...content }: Original) {
  const { label, kind, text, picture } = content;
  const compression: StoredCompression = { label, kind, sent, marks, sentPicture };
  // The sent text is mostly lines of the original. UTF-8 cannot hold half of a surrogate pair.
  if (
    sent &&
    sent.length >= MIN_DELTA_CHARS &&
    text.length <= MAX_DICTIONARY_CHARS &&
    sent.isWellFormed() &&
    !picture
  ) {
    const delta = zstdCompressSync(sent, { dictionary: Buffer.from(text), params: DELTA_PARAMETERS });
    Object.assign(compression, { sent: undefined, sentDelta: delta.toString('base64') });
  }
  return {
    contentJson: JSON.stringify(content),
    compression: sent === undefined ? undefined : { id: computeCompressionId(sent), json: JSON.stringify(compression) },
  };
}

export const buildCompressionInsert = (hash: string, { id, json }: { id: string; json: string }): SqlStatement => [
  'INSERT INTO main.compressions (hash, id, compression) VALUES (?, ?, ?) ON CONFLICT (hash, id) DO NOTHING',
  ...[hash, id, json],
];

/** Returns the compression `id` of an original, or without `id` its first. */
export async function selectCompression(
  database: SqlDatabase,
  { hash, text }: Original,
  id?: string,
): Promise<Compression | undefined> {
  const [compression] = await queryJsonDocuments<StoredCompression>(
    database,
    'SELECT compression AS json FROM main.compressions WHERE hash = ? AND id = coalesce(?, id) ORDER BY serial LIMIT 1',
    ...[hash, id ?? null],
  );
  if (!compression?.sentDelta) return compression;
  const { sentDelta, ...rest } = compression;
  const sent = zstdDecompressSync(Buffer.from(sentDelta, 'base64'), { dictionary: Buffer.from(text) });
  return { ...rest, sent: sent.toString() };
}
