import type { ColumnClaim, ColumnSummary, GroupSummary } from '../compress/omission.ts';
import type { CharRange } from '../compress/types.ts';
import { parseDateColumn } from '../text/dates.ts';
import { parseNumberColumn } from '../text/number-column.ts';
import { findLostWord } from './coverage.ts';
import { quoteRange, Rejection } from './rejection.ts';
import type { VisibleText } from './visible-text.ts';

/** For each character of a text, whether it lies in a summarized record, and in one of its cells. */
export class GroupMask {
  readonly #flags: Uint8Array;

  constructor(length: number) {
    this.#flags = new Uint8Array(length);
  }

  has(flag: GroupFlag, offset: number): boolean {
    return ((this.#flags[offset] ?? 0) & flag) !== 0;
  }

  set(flag: GroupFlag, [start, end]: CharRange, isSet = true): void {
    const flags = this.#flags;
    for (let offset = start; offset < end; offset++)
      flags[offset] = ((flags[offset] as number) & ~flag) | (isSet ? flag : 0);
  }

  /** Returns the end of the run from `start`, up to `limit`, that is all inside cells or all outside. */
  findCellBoundary(start: number, limit: number): number {
    const isCell = this.has(IN_CELL, start);
    let end = start;
    while (end < limit && this.has(IN_CELL, end) === isCell) end++;
    return end;
  }
}

export const IN_RECORD = 1;
export const IN_CELL = 2;
type GroupFlag = typeof IN_RECORD | typeof IN_CELL;

/** Checks every claim of `groups`, and that their columns and template account for all text of their records. */
export function verifyGroups(text: string, groups: readonly GroupSummary[], visibleText: VisibleText): GroupMask {
  const mask = new GroupMask(text.length);
  for (const group of groups) {
    for (const record of group.records) mask.set(IN_RECORD, record);
    for (const column of group.columns) {
      const cells = readCells(text, column, mask);
      if (cells.length > group.records.length || !isClaimTrue(column.claim, cells))
        throw new Rejection('summary', `Column "${column.name}" does not have ${JSON.stringify(column.claim)}.`);
    }
  }
  for (const group of groups) {
    if (group.isPartial) for (const record of group.records) mask.set(IN_RECORD, record, false);
    else verifyLiteralText(text, group, mask, visibleText);
  }
  return mask;
}

/** Returns the cells of `column`, and marks them in `mask`. */
function readCells(text: string, { name, cellOffsets }: ColumnSummary, mask: GroupMask): string[] {
  const cells: string[] = [];
  for (let index = 0; index < cellOffsets.length; index += 2) {
    const [start, end] = [cellOffsets[index] as number, cellOffsets[index + 1] as number];
    if (start < end && !(mask.has(IN_RECORD, start) && mask.has(IN_RECORD, end - 1)))
      throw new Rejection('summary', `Cell ${quoteRange(text, [start, end])} of "${name}" is in no record.`);
    mask.set(IN_CELL, [start, end]);
    cells.push(text.slice(start, end));
  }
  return cells;
}

function isClaimTrue(claim: ColumnClaim, cells: readonly string[]): boolean {
  if (claim.type === 'range') return isRangeTrue(claim, cells);
  const unlistedCounts = new Map<string, number>();
  for (const cell of cells) unlistedCounts.set(cell, (unlistedCounts.get(cell) ?? 0) + 1);
  if (unlistedCounts.size !== (claim.type === 'values' ? claim.counts.length : claim.distinctCount)) return false;
  let minListedCount = Number.POSITIVE_INFINITY;
  for (const [value, count] of claim.counts) {
    if (unlistedCounts.get(value) !== count) return false;
    unlistedCounts.delete(value);
    minListedCount = Math.min(minListedCount, count);
  }
  return unlistedCounts.values().every((count) => count <= minListedCount);
}

function isRangeTrue(claim: ColumnClaim & { type: 'range' }, cells: readonly string[]): boolean {
  const { values } = claim.scale === 'date' ? parseDateColumn(cells) : parseNumberColumn(cells);
  const [min = Number.NaN, max = Number.NaN] = [claim.min, claim.max].map((cell) => values[cells.indexOf(cell)]);
  let outsideCount = 0;
  for (const value of values) {
    if (value < min || value > max) return false;
    if (Number.isNaN(value)) outsideCount++;
  }
  return min <= max && outsideCount === claim.unreadableCount;
}

/** Outside its cells, a record has exactly the template's text, or else only visible words such as column names. */
function verifyLiteralText(text: string, group: GroupSummary, mask: GroupMask, visibleText: VisibleText): void {
  const removeWhitespace = (literal: string) => literal.replace(/\s+/g, '');
  const templateText = group.template && removeWhitespace(group.template.join(''));
  let verifiedText: string | undefined;
  for (const record of group.records) {
    let literalText = '';
    for (let start = record[0], end = start; start < record[1]; start = end) {
      end = mask.findCellBoundary(start, record[1]);
      if (!mask.has(IN_CELL, start)) literalText += `${text.slice(start, end)} `;
    }
    if (literalText === verifiedText) continue;
    if (
      templateText === undefined
        ? findLostWord(literalText, visibleText)
        : removeWhitespace(literalText) !== templateText
    )
      throw new Rejection(
        'summary',
        `No column or template accounts for "${literalText}" in ${quoteRange(text, record)}.`,
      );
    verifiedText = literalText;
  }
}
