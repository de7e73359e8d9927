import type { Lines } from '../../text/lines.ts';
import { parseLogLevel } from '../shared/severity.ts';
import type { RecordColumn } from '../summary/types.ts';
import { formatTemplate, mineTemplates } from './mine.ts';
import type { LogRecord } from './records.ts';

export { encodeTemplateLines } from './encode.ts';
export { summarizeLineGroups } from './groups.ts';

/** A log as a table. Row `i` of each column belongs to `records[i]`. */
export interface LogFields {
  records: LogRecord[];
  columns: RecordColumn[];
}

/**
 * Returns the fields of every record under the names that markers use. Fields of different templates that have the
 * same name share a column. The columns `template` and `level` are added.
 */
export function extractLogFields(lines: Lines): LogFields {
  const { records, templates } = mineTemplates(lines);
  const fieldsByRecord = new Map<LogRecord, Map<string, string>>();
  for (const template of templates) {
    const templateText = formatTemplate(template).trim();
    const columns = [...template.columns, ...template.constants];
    for (const [row, record] of template.records.entries()) {
      const fields = new Map([['template', templateText]]);
      const level = parseLogLevel(lines.all[record.from] ?? '');
      if (level) fields.set('level', level);
      for (const { name, cells } of columns) fields.set(name, cells[row] ?? '');
      fieldsByRecord.set(record, fields);
    }
  }
  const columnsByName = new Map<string, RecordColumn>();
  for (const [row, record] of records.entries()) {
    for (const [name, cell] of fieldsByRecord.get(record) ?? []) {
      const column = columnsByName.get(name) ?? { name, rows: [], cells: [] };
      columnsByName.set(name, column);
      column.rows.push(row);
      column.cells.push(cell);
    }
  }
  return { records, columns: [...columnsByName.values()] };
}
