import { diffLines } from 'diff';
import { redactCredentials } from '../../../core/tool-call/credentials.ts';

/** A flag and its value as adjacent items of a list: `"--api-key", "value"`. */
const FLAG_WITH_VALUE = /(["'])(--?[\w-]+)\1,\s*\1((?:(?!\1).)*)\1/g;
/** An entire value that looks random, whatever its name: 24 or more characters, with several switches to digits. */
const RANDOM_VALUE = /(?<=[=:] ?["']?)(?=(?:[\w+=-]*?[a-z]\d){3})[\w+=-]{24,256}(?=["'\s,}]|$)/gi;

/** Returns the changed lines, prefixed with `+` or `-`, with their secrets masked. */
export function buildRedactedDiff(before: string, after: string): string[] {
  return diffLines(before, after, { stripTrailingCr: true, ignoreNewlineAtEof: true })
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => (added ? '+' : '-') + redactLine(line)),
    );
}

const redactLine = (line: string): string =>
  redactCredentials(line.replace(FLAG_WITH_VALUE, redactFlagValue)).replace(RANDOM_VALUE, '***');

function redactFlagValue(items: string, quote: string, flag: string, value: string): string {
  const assignment = `${flag}=${value}`;
  return value.startsWith('-') || redactCredentials(assignment) === assignment
    ? items
    : `${quote}${flag}${quote}, ${quote}***${quote}`;
}
