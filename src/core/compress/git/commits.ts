import { type Lines, stripCarriageReturn } from '../../text/lines.ts';
import { countByFrequency } from '../../util/collections.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import type { LineRange, LineRewrite } from '../shared/line-ranges.ts';
import type { Segment } from '../types.ts';

/** The header and message of a commit in git's default format, or in `full` or `fuller`. */
export interface Commit extends LineRange {
  /** The hash with any decoration, such as `(HEAD -> main)`. */
  id: string;
  author: string;
  date: string | undefined;
  /** The remaining header lines, such as `Merge:`. */
  otherFields: string[];
  message: LineRange;
}

const COMMIT_LINE = /^commit ([\da-f]{7,64}(?:\s.*)?)$/;
const HEADER_FIELD = /^([A-Z][\w ]{1,20}): +(.*)$/;
const MESSAGE_INDENT = '    ';
const HEADER_SYNTAX = /^(?:commit|Date:) /gm;
/** Fewer commits do not pay for the legend. */
const MIN_COMMIT_COUNT = 3;

export function parseCommits(lines: Lines): Commit[] {
  const getLine = (index: number): string => stripCarriageReturn(lines.all[index] ?? '');
  const commits: Commit[] = [];
  for (let from = 0; from < lines.length; from++) {
    const id = COMMIT_LINE.exec(getLine(from))?.[1];
    if (!id) continue;
    const fields: string[][] = [];
    let to = from + 1;
    for (let field = HEADER_FIELD.exec(getLine(to)); field; field = HEADER_FIELD.exec(getLine(++to)))
      fields.push(field.slice(1));
    const [author, date] = ['Author', 'Date'].map((name) => fields.find(([key]) => key === name));
    // A header that the agent truncated stays as it is.
    if (!author || getLine(to) !== '') continue;
    const message = { from: to + 1, to: to + 1 };
    while (getLine(message.to).startsWith(MESSAGE_INDENT)) message.to++;
    to = Math.min(lines.length, message.to + Number(getLine(message.to) === ''));
    const otherFields = fields.filter((field) => field !== author && field !== date).map((field) => field.join(': '));
    commits.push({ from, to, id, author: author[1] ?? '', date: date?.[1], otherFields, message });
  }
  return commits;
}

/** Puts the hash and date of each commit on one line, and states the most frequent author once. */
export function formatCommits(commits: readonly Commit[], lines: Lines): LineRewrite[] {
  if (commits.length < MIN_COMMIT_COUNT) return [];
  const defaultAuthor = countByFrequency(commits.map(({ author }) => author))[0]?.[0];
  const legend = createNoteSegment(`commits: hash, date, then the message; Author: ${defaultAuthor} unless stated`);
  return commits.map(({ from, to, id, author, date, otherFields, message }, index) => {
    const header = [
      date ? `${id} ${date}` : id,
      ...(author === defaultAuthor ? [] : [`Author: ${author}`]),
      ...otherFields,
    ];
    const span = lines.getRange(from, message.from - 1);
    const segments: Segment[] = [
      ...(index === 0 ? [legend] : []),
      { type: 'shown', text: header.join('\n'), span, syntax: HEADER_SYNTAX, reason: 'commit' },
      ...(message.to > message.from ? [createTextSegment(lines, message.from, message.to, 'commit')] : []),
    ];
    return { from, to, segments };
  });
}
