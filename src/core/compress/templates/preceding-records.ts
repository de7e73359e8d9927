import type { LogTemplate, MinedLog } from './mine.ts';
import type { LogRecord } from './records.ts';

const MAX_DISTANCE_RECORDS = 40;
const MAX_TEMPLATE_COUNT = 4;

/**
 * Returns the latest record of each other template before each shown record. In the output of a loop, those name the
 * item that the shown record is about: "Processing b7.csv" before "0 rows".
 */
export function findPrecedingRecords(
  { records, templates }: MinedLog,
  isShown: (record: LogRecord) => boolean,
): LogRecord[] {
  const templatesByRecord = new Map<LogRecord, LogTemplate>();
  for (const template of templates) for (const record of template.records) templatesByRecord.set(record, template);
  return records.flatMap((record, index) => {
    if (!isShown(record)) return [];
    const latestRecords = new Map<LogTemplate | undefined, LogRecord>();
    for (const earlier of records.slice(Math.max(0, index - MAX_DISTANCE_RECORDS), index))
      latestRecords.set(templatesByRecord.get(earlier), earlier);
    latestRecords.delete(templatesByRecord.get(record));
    return [...latestRecords.values()].sort((a, b) => b.from - a.from).slice(0, MAX_TEMPLATE_COUNT);
  });
}
