import { normalizeCommand } from './normalize-tool-call.ts';
import type { ToolCallStep } from './steps.ts';

const ABSOLUTE_CD = /^cd \/\S* && /;

/** The word-level difference between two commands. */
export interface CommandDiff {
  prefix: string[];
  removed: string[];
  added: string[];
  suffix: string[];
  isSameProgram: boolean;
}

/** Returns `python` for both `python3` and `.venv/bin/python`. */
const getProgramBaseName = ({ programs }: ToolCallStep): string | undefined =>
  programs.at(-1)?.replace(/[\d.]*( .*)?$/, '');

/** Counts the leading words that `a` and `b` have in common. */
const countCommonPrefix = (a: readonly string[], b: readonly string[]): number =>
  [...a, undefined].findIndex((word, index) => word === undefined || word !== b[index]);

export function diffCommands(failed: ToolCallStep, later: ToolCallStep, directory: string): CommandDiff {
  const [before = [], after = []] = [failed, later].map(({ command = '' }) =>
    normalizeCommand(command, directory).split(/\s+/),
  );
  const suffixLength = countCommonPrefix(before.toReversed(), after.toReversed());
  const suffix = before.splice(before.length - suffixLength);
  after.length -= suffixLength;
  const prefix = before.splice(0, countCommonPrefix(before, after));
  const isSameProgram = getProgramBaseName(failed) === getProgramBaseName(later);
  return { prefix, removed: before, added: after.slice(prefix.length), suffix, isSameProgram };
}

/**
 * Formats the command with `words` at the changed position. A common leading `cd` and common trailing flags and files
 * are dropped, so that the advice also applies to similar commands.
 */
export function formatCommandVariant({ prefix, suffix, removed }: CommandDiff, words: readonly string[]): string {
  const minIndex = prefix.length + removed.length === 0 ? 1 : 0;
  const operandIndex = suffix.findIndex((word, index) => index >= minIndex && !/^[a-z][\w:-]*$/.test(word));
  const command = [...prefix, ...words, ...(operandIndex === -1 ? suffix : suffix.slice(0, operandIndex))].join(' ');
  return ABSOLUTE_CD.test(`${prefix.join(' ')} `) ? command.replace(ABSOLUTE_CD, '') : command;
}
