import type { Lines } from '../../text/lines.ts';
import { countByFrequency } from '../../util/collections.ts';
import { createNoteSegment } from '../segments.ts';
import { type LineRange, splitRangeByKey } from '../shared/line-ranges.ts';
import type { Segment } from '../types.ts';
import { type Hunk, isChangedLine } from './parse.ts';

/** A rename on fewer lines saves less than its legend costs. */
const MIN_RENAMED_LINES = 8;
const MAX_RENAME_COUNT = 8;
const MAX_LINE_CHARS = 500;
/** Splits a line into identifiers, at odd indexes, and the text between them. */
const IDENTIFIER = /([\p{L}\p{N}_$]+)/u;
/** A changed number or boolean is a change of behavior, so both of its lines stay. */
const LITERAL = /^(?:\d|(?:true|false|null|nil|none|yes|no|on|off)$)/i;
const RENAMED_SIGN = '~';

/** Shows a removed and an added line as one, if they differ only by a rename that recurs throughout the diff. */
export class RenameEncoder {
  readonly #lines: Lines;
  readonly #oldNamesByNewName = new Map<string, string>();
  readonly #usedNewNames = new Set<string>();

  constructor(lines: Lines, hunks: readonly Hunk[]) {
    this.#lines = lines;
    const renames = hunks
      .flatMap(({ from, to }) =>
        splitRangeByKey({ from: from + 1, to }, (index) => isChangedLine(lines.all[index] ?? '')),
      )
      .flatMap((block) => this.#pairLines(block))
      .flatMap(([oldParts, newParts]) => {
        const index = oldParts.findIndex((part, partIndex) => part !== newParts[partIndex]);
        return index % 2 === 1 && oldParts.length === newParts.length ? `${oldParts[index]} ${newParts[index]}` : [];
      });
    for (const [rename, count] of countByFrequency(renames).slice(0, MAX_RENAME_COUNT)) {
      const [oldName = '', newName = ''] = rename.split(' ');
      const isRename = count >= MIN_RENAMED_LINES && !LITERAL.test(oldName) && !LITERAL.test(newName);
      if (isRename && !this.#oldNamesByNewName.has(newName)) this.#oldNamesByNewName.set(newName, oldName);
    }
  }

  /** Encodes a block of changed lines, if undoing the renames in each added line gives its removed line exactly. */
  encode(block: LineRange): Segment | undefined {
    const pairs = this.#oldNamesByNewName.size > 0 ? this.#pairLines(block) : [];
    const isRenamed = ([oldParts, newParts]: (typeof pairs)[number]) =>
      newParts.some((part) => this.#oldNamesByNewName.has(part)) &&
      newParts.map((part) => this.#oldNamesByNewName.get(part) ?? part).join('') === oldParts.join('');
    if (pairs.length === 0 || !pairs.every(isRenamed)) return undefined;
    for (const part of pairs.flatMap(([, newParts]) => newParts))
      if (this.#oldNamesByNewName.has(part)) this.#usedNewNames.add(part);
    const text = pairs.map(([, newParts]) => `${RENAMED_SIGN}+${newParts.join('')}`).join('\n');
    return { type: 'shown', text, span: this.#lines.getRange(block.from, block.to), reason: 'rename' };
  }

  /** Explains the lines that `encode` returned. Empty if there were none. */
  createLegend(): Segment[] {
    const renames = [...this.#usedNewNames].map((name) => `${this.#oldNamesByNewName.get(name)} → ${name}`);
    const legend = `a "${RENAMED_SIGN}+" line replaces a line that differs only by these renames: ${renames.join(', ')}`;
    return renames.length > 0 ? [createNoteSegment(legend)] : [];
  }

  /** Pairs the split lines of a block that has as many removed lines as added lines after them. */
  #pairLines({ from, to }: LineRange): [oldParts: string[], newParts: string[]][] {
    const block = this.#lines.all.slice(from, to);
    const pairCount = block.length / 2;
    const isPaired = block.every(
      (line, index) => line[0] === (index < pairCount ? '-' : '+') && line.length <= MAX_LINE_CHARS,
    );
    if (!isPaired || !Number.isInteger(pairCount)) return [];
    const splitLine = (line = '') => line.slice(1).split(IDENTIFIER);
    return block.slice(0, pairCount).map((line, index) => [splitLine(line), splitLine(block[pairCount + index])]);
  }
}
