// Removes what the `forms` table holds of deleted results. Rows without such text stay, because replay depends on them.
import { updateDocuments } from '../../db/scripts.ts';
import { SELECT_JSON_ARRAY_VALUES, type SqlScript } from '../../db/sql-database.ts';
import { computeCompressionId } from '../compressions.ts';
import { RECORD_DOCUMENTS } from '../schema.ts';
import type { CompressionRecord } from '../types.ts';

const DELETE_BATCH_SIZE = 100;
const DELETED_RETRIEVAL_TEXT = 'The user deleted this original. Run the tool again.';
/** The property that holds a tool result's text, in each wire format. */
const RESULT_TEXT_PROPERTIES = ['content', 'output'];

/** Erases the records of the original `hash`, the back-references that quote its label, and its retrievals. */
export function* eraseRecordsOfOriginal(hash: string): SqlScript {
  const records: CompressionRecord[] = [];
  const eraseRetrieval = (record: CompressionRecord) => {
    if (record.hash === hash) records.push(record);
    return isTurnOfFeature(record, 'injected') ? eraseInjectedTurn(record) : undefined;
  };
  yield* updateDocuments(RECORD_DOCUMENTS, eraseRetrieval, hash);

  // These follow the deleted result in their conversation, so their loss changes no further part of a prefix.
  const deletedIds = new Set(records.map(({ id }) => id));
  const dependents: CompressionRecord[] = [];
  const collectDependent = (record: CompressionRecord) =>
    void (record.reliesOn.some((id) => deletedIds.has(id)) && dependents.push(record));
  yield* updateDocuments(RECORD_DOCUMENTS, collectDependent, '"reliesOn":["');
  for (const { hash: dependentHash, text = '' } of dependents)
    yield ['DELETE FROM main.compressions WHERE hash = ? AND id = ?', dependentHash, computeCompressionId(text)];
  yield* deleteRecords([...dependents, ...records].map(({ key }) => key));
}

/** Erases all compressed text, labels and retrievals, and the stored model turns, which may quote any result. */
export function* eraseAllRecords(): SqlScript {
  const deletedKeys: string[] = [];
  yield* updateDocuments<CompressionRecord>(RECORD_DOCUMENTS, (record) => {
    if (record.hash || isTurnOfFeature(record, 'searched')) return void deletedKeys.push(record.key);
    if (isTurnOfFeature(record, 'injected')) return eraseInjectedTurn(record);
    return record.skipped ? { ...record, label: '' } : undefined;
  });
  yield* deleteRecords(deletedKeys);
}

const isTurnOfFeature = ({ key }: CompressionRecord, feature: string): boolean => key.startsWith(`${feature} `);

/** Keeps the tool's declaration, and a result for each call that the provider still expects one for. */
function eraseInjectedTurn(record: CompressionRecord): CompressionRecord {
  const turn = JSON.parse(record.text ?? '');
  const owed = JSON.parse(JSON.stringify(turn.owed), (name, value) =>
    typeof value === 'string' && RESULT_TEXT_PROPERTIES.includes(name) ? DELETED_RETRIEVAL_TEXT : value,
  );
  return { ...record, text: JSON.stringify({ ...turn, items: [], owed }) };
}

function* deleteRecords(keys: readonly string[]): SqlScript {
  for (let batchStart = 0; batchStart < keys.length; batchStart += DELETE_BATCH_SIZE) {
    const batchKeys = keys.slice(batchStart, batchStart + DELETE_BATCH_SIZE);
    yield [`DELETE FROM main.forms WHERE key IN (${SELECT_JSON_ARRAY_VALUES})`, JSON.stringify(batchKeys)];
  }
}
