import { isBlankCell } from '../../compress/summary/cells.ts';
import { getPathDepth } from '../../compress/summary/profile.ts';
import { HeadroomError } from '../../errors.ts';
import { formatList, formatPlainCount } from '../../util/format.ts';
import { createCellComparison } from './compare.ts';
import { getFieldMembers, type ParsedRecords } from './table.ts';

export interface FilterResult {
  /** For each record of the table, whether it passes. */
  matches: boolean[];
  /** One sentence for each condition that could not be evaluated for some records. */
  warnings: string[];
}

const MAX_LISTED_FIELDS = 40;
const MAX_EXAMPLE_CHARS = 40;
const CONDITION = /^([^=!~<>]+)(==|!=|!~|>=|<=|=|~|>|<) *("[^"]*"|'[^']*'|[^=~<>"]*)$/;
const ORDER_TESTS: Record<string, (order: number) => boolean> = {
  '>=': (order) => order >= 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '<': (order) => order < 0,
};

/** Evaluates a `filter` such as `status>=500 and path~login or level=fatal` for every record of `table`. */
export function evaluateRecordFilter(filter: string, table: ParsedRecords): FilterResult {
  const alternatives = splitOutsideQuotes(/ or |\|\|/, filter).map((conjunction) =>
    splitOutsideQuotes(/ and |&&/, conjunction).map((condition) => evaluateCondition(condition, table)),
  );
  return {
    matches: table.records.map((_, row) =>
      alternatives.some((conjunction) => conjunction.every(({ matches }) => matches[row])),
    ),
    warnings: [...new Set(alternatives.flat().flatMap(({ warnings }) => warnings))],
  };
}

/** A field that holds a list passes if any member does. A negated operator passes if no member matches. */
function evaluateCondition(condition: string, table: ParsedRecords): FilterResult {
  const [, name = '', operator = '', quotedOperand = ''] = CONDITION.exec(condition.trim()) ?? [];
  if (!operator) {
    const example = `where='status>=500 and path~"log in"'`;
    throw new HeadroomError(
      'invalid_request',
      `Cannot read "${condition}". Use = != < <= > >= ~ !~, as in ${example}.`,
    );
  }
  const field = resolveFieldIndex(table.fields, name);
  const operand = stripQuotes(quotedOperand).trim();
  const rows: number[] = [];
  const cells: string[] = [];
  for (const [row, record] of table.records.entries()) {
    for (const member of getFieldMembers(record, field)) {
      rows.push(row);
      cells.push(member?.trim() ?? '');
    }
  }

  const fieldName = table.fields[field] ?? name;
  const orderTest = ORDER_TESTS[operator];
  const comparison =
    operator.endsWith('~') || operand === ''
      ? undefined
      : createCellComparison(fieldName, cells, operand, orderTest !== undefined, table.decimalSeparator);
  const lowerCaseOperand = operand.toLowerCase();
  const hasMatch = table.records.map(() => false);
  const unreadableCells = new Map<number, string>();
  for (const [index, cell] of cells.entries()) {
    const row = rows[index] ?? 0;
    const order = comparison?.compareCell(index);
    if (operator.endsWith('~')) hasMatch[row] ||= cell.toLowerCase().includes(lowerCaseOperand);
    else if (orderTest) hasMatch[row] ||= !isBlankCell(cell) && orderTest(order ?? 1);
    else hasMatch[row] ||= order === 0 || cell.toLowerCase() === lowerCaseOperand;
    // A cell without digits is certain to differ from a number or a date.
    if (Number.isNaN(order) && !isBlankCell(cell) && (orderTest || /\d/.test(cell))) unreadableCells.set(row, cell);
  }

  const [example] = unreadableCells.values();
  const warning =
    `${formatPlainCount(unreadableCells.size, 'row')} could not be compared, because ${fieldName} is not a readable ` +
    `${comparison?.scale} there, such as ${JSON.stringify(example?.slice(0, MAX_EXAMPLE_CHARS))}.`;
  return {
    matches: operator.startsWith('!') ? hasMatch.map((isMatch) => !isMatch) : hasMatch,
    warnings: example === undefined ? [] : [warning],
  };
}

/** Splits `text` at each `separator` that is not inside quotes. */
function splitOutsideQuotes(separator: RegExp, text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const match of text.matchAll(new RegExp(`"[^"]*"|\\B'[^']*'|(${separator.source})`, 'gi'))) {
    if (!match[1]) continue;
    parts.push(text.slice(start, match.index));
    start = match.index + match[1].length;
  }
  return [...parts, text.slice(start)];
}

/**
 * Returns the index of `requestedName` in `fields`, ignoring case and accepting a path suffix ("name" for
 * "metadata.name"). Throws if the name is unknown or ambiguous.
 */
export function resolveFieldIndex(fields: readonly string[], requestedName: string): number {
  const name = stripQuotes(requestedName.trim());
  const candidates = fields
    .filter((field) => `.${field}`.toLowerCase().endsWith(`.${name.toLowerCase()}`))
    .sort((a, b) => getPathDepth(a) - getPathDepth(b));
  const [bestMatch, secondMatch] = fields.includes(name) ? [name] : candidates;
  if (bestMatch === undefined) {
    throw new HeadroomError(
      'invalid_request',
      `There is no field "${name}". The fields are ${formatList(fields, MAX_LISTED_FIELDS)}.`,
    );
  }
  if (secondMatch !== undefined && getPathDepth(secondMatch) === getPathDepth(bestMatch)) {
    throw new HeadroomError('invalid_request', `"${name}" may be ${bestMatch} or ${secondMatch}. Give the whole name.`);
  }
  return fields.indexOf(bestMatch);
}

const stripQuotes = (text: string): string => text.replace(/^(["'`])(.*)\1$/s, '$2');
