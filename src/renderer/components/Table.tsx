import type { Key, ReactNode } from 'react';
import { createUsdFormatter } from '../../core/util/format.ts';
import { Term } from './Term.tsx';

interface ColumnLayout {
  title: string;
  /** Explains the title in a tooltip. */
  explanation?: string;
  /** In pixels at the default text size. The columns without one share the rest. */
  width?: number;
  numeric?: boolean;
  /** Hidden in a narrow table. */
  minor?: boolean;
  /** Wraps its text instead of truncating it. */
  wraps?: boolean;
  /** Makes the title a button. `direction` is set on the column by which the rows are sorted. */
  sorting?: { direction?: 'ascending' | 'descending'; onSort(): void };
}

interface ContentColumn<Row> extends ColumnLayout {
  renderCell(row: Row): ReactNode;
}

/** Dollar amounts, all with the same number of decimals. */
interface UsdColumn<Row> extends ColumnLayout {
  getUsd(row: Row): number | null | undefined;
  /** Replaces the dash for a row without an amount. */
  renderUnpriced?(row: Row): ReactNode;
}

export type TableColumn<Row> = ContentColumn<Row> | UsdColumn<Row>;

interface TableProps<Row> {
  columns: TableColumn<NoInfer<Row>>[];
  rows: readonly Row[];
  getKey(row: Row, index: number): Key;
  /** Displayed if `rows` is empty. */
  emptyText?: string;
}

/** Column flags that are also CSS class names. */
const COLUMN_CLASSES = ['numeric', 'minor', 'wraps'] as const;
const PIXELS_PER_REM = 16;

const getClassName = (column: ColumnLayout): string => COLUMN_CLASSES.filter((name) => column[name]).join(' ');

function resolveColumn<Row>(column: TableColumn<Row>, rows: readonly Row[]): ContentColumn<Row> {
  if ('renderCell' in column) return column;
  const { getUsd, renderUnpriced } = column;
  const formatAmount = createUsdFormatter(rows.map(getUsd));
  const renderCell = (row: Row): ReactNode =>
    renderUnpriced && typeof getUsd(row) !== 'number' ? renderUnpriced(row) : formatAmount(getUsd(row));
  return { ...column, numeric: true, renderCell };
}

function ColumnTitle({ title, explanation, sorting }: ColumnLayout) {
  if (explanation) return <Term explanation={explanation}>{title}</Term>;
  if (!sorting) return title;
  return (
    <button type="button" className="sort" onClick={sorting.onSort}>
      {title}
    </button>
  );
}

/** A cell's text. With `url`, the whole row is a link. */
export const RowLink = ({ url, text }: { url?: string; text: string }) =>
  url ? (
    <a className="row-link drill-down" href={url} title={text}>
      {text}
    </a>
  ) : (
    <span title={text}>{text}</span>
  );

export function Table<Row>({ columns, rows, getKey, emptyText }: TableProps<Row>) {
  if (rows.length === 0) return <p className="card-body muted">{emptyText}</p>;
  const resolvedColumns = columns.map((column) => resolveColumn(column, rows));
  return (
    <table className="table">
      <thead>
        <tr>
          {resolvedColumns.map((column) => (
            <th
              key={column.title}
              aria-sort={column.sorting?.direction}
              className={getClassName(column)}
              style={{ width: column.width && `${column.width / PIXELS_PER_REM}rem` }}
            >
              <ColumnTitle {...column} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={getKey(row, index)}>
            {resolvedColumns.map((column) => (
              <td key={column.title} className={getClassName(column)}>
                {column.renderCell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
