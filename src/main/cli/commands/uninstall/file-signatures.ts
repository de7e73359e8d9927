import { createReadStream, existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { parse } from 'jsonc-parser';
import { settingsSchema } from '../../../settings/schema.ts';

const MAX_HEADER_BYTES = 2 ** 20;

type SignatureCheck = (path: string) => Promise<boolean>;

const readFileHeader = async (path: string): Promise<string> =>
  existsSync(path) ? text(createReadStream(path, { end: MAX_HEADER_BYTES })) : '';

const createPatternCheck =
  (pattern: RegExp): SignatureCheck =>
  async (path) =>
    pattern.test(await readFileHeader(path));

/** Searches the raw bytes, because opening a database could modify it. After a crash the schema may be in the WAL. */
const createSchemaCheck =
  (schemaFragment: string): SignatureCheck =>
  async (path) => {
    const file = path.replace(/-(wal|shm)$/, '');
    const header = await readFileHeader(file);
    return (
      header.startsWith('SQLite format 3') && (header + (await readFileHeader(`${file}-wal`))).includes(schemaFragment)
    );
  };

const isSettingsFile: SignatureCheck = async (path) =>
  settingsSchema.safeParse(parse(await readFileHeader(path))).success;

/** Each file that Headroom creates, by relative path and content check. A matching name does not prove ownership. */
const SIGNATURES: [RegExp, SignatureCheck][] = [
  [/^store\.db$/, createSchemaCheck('CREATE INDEX forms_by_use')],
  [/^search\.db$/, createSchemaCheck('CREATE VIRTUAL TABLE trigrams')],
  [/^ledger\.db$/, createSchemaCheck('CREATE INDEX requests_rejected')],
  [/^ledger-queue\.db$/, createSchemaCheck('CREATE TABLE queued_exchanges')],
  [/^roster\.db$/, createSchemaCheck('token_hash TEXT UNIQUE')],
  [/^memory\/[\da-f]{14}\.db$/, createSchemaCheck('CREATE INDEX memories_by_gist')],
  [/^settings\.json$/, isSettingsFile],
  [/^settings\.pending\.json$/, createPatternCheck(/^\{("[\w.]+":(true|false),?)+\}$/)],
  [/^token$/, createPatternCheck(/^headroom_[\w-]{32}$/)],
  [/^service\.json$/, createPatternCheck(/^\{"url":"http:[^"]+","pid":\d+\}$/)],
  [/^service\.log(\.1)?$/, createPatternCheck(/^$|(^|\n)(Headroom is listening|headroom: )/)],
  [/^log\.jsonl(\.\d+)?$/, createPatternCheck(/^\{"time":"[^"]+","level":"(info|warn)","event":"/)],
  [/^telemetry-log\.json$/, createPatternCheck(/^\[\{"at":\d+,"endpoint":/)],
  [/^applied-levers\.json$/, createPatternCheck(/^\[\{"id":"[\w-]+","title":/)],
  [/^journals\/[\w-]+\.json$/, createPatternCheck(/^\{\n {2}"wish": \{/)],
];

/** SQLite sidecar files and leftovers of interrupted writes use the signature of their main file. */
const SIDECAR_SUFFIX_PATTERN = /-(wal|shm)$|\.\d+\.tmp$/;

export async function isOwnedFile(name: string, path: string): Promise<boolean> {
  const [, checkSignature] =
    SIGNATURES.find(([pattern]) => pattern.test(name.replace(SIDECAR_SUFFIX_PATTERN, ''))) ?? [];
  return checkSignature?.(path) ?? false;
}
