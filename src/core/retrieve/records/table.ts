import type { RecordColumn } from '../../compress/summary/types.ts';
import type { CharRange } from '../../compress/types.ts';

export interface ParsedRecords {
  /** Headers, or dotted paths for nested data: "metadata.name". */
  fields: string[];
  records: TableRecord[];
  /** Continues "3 of 9 rows" if the records are not all of the original: "in the largest of 2 tables". */
  scope?: string;
  /** Set if the format fixes it, as JSON does. */
  decimalSeparator?: '.';
  /** Whether the source text of a record is understandable without a header. */
  isSelfDescribing?: boolean;
}

export interface TableRecord {
  /** One value per field, or `undefined` if the record lacks it. The members of a list are joined by ", ". */
  values: readonly (string | undefined)[];
  /** The members of each field that has more than one, by field index. */
  members?: Record<number, string[]>;
  /** The record's source range. Absent for records embedded in a JSON string. */
  span?: CharRange;
}

/** Without a limit, records that use ids as keys would produce one field per id. */
const MAX_FIELD_COUNT = 300;

export const getFieldMembers = ({ values, members }: TableRecord, field: number): (string | undefined)[] =>
  members?.[field] ?? [values[field]];

/** Builds one record per span. A record's cells in all `columns` of one name are the members of that field. */
export function createRecordTable(
  columns: readonly Pick<RecordColumn, 'name' | 'rows' | 'cells'>[],
  spans: readonly (CharRange | undefined)[],
): ParsedRecords {
  const densestColumns = new Set(columns.toSorted((a, b) => b.rows.length - a.rows.length).slice(0, MAX_FIELD_COUNT));
  const columnsByName = Map.groupBy(
    columns.filter((column) => densestColumns.has(column)),
    ({ name }) => name,
  );
  const records = spans.map((span): TableRecord & { values: (string | undefined)[] } => ({
    values: new Array(columnsByName.size).fill(undefined),
    span,
  }));
  for (const [field, fieldColumns] of [...columnsByName.values()].entries()) {
    for (const { rows, cells } of fieldColumns) {
      for (const [index, cell] of cells.entries()) {
        const record = records[rows[index] ?? 0];
        if (!record) continue;
        const previous = record.values[field];
        record.values[field] = previous === undefined ? cell : `${previous}, ${cell}`;
        if (previous === undefined) continue;
        record.members ??= {};
        record.members[field] ??= [previous];
        record.members[field].push(cell);
      }
    }
  }
  return { fields: [...columnsByName.keys()], records };
}
