import type { Command } from 'commander';
import type { Retrieval } from '../../core/retrieve/schema.ts';
import { parsePositiveInteger } from './options.ts';
import { printLine, printNotice } from './output.ts';

export type RetrievalFlags = Retrieval & { countBy?: string };

/** Declares `retrieve` without an action, for the CLI and the skill script. Models read its help text. */
export const declareRetrieveCommand = (program: Command): Command =>
  program
    .command('retrieve')
    .description('print an original, whole or in part')
    .argument('<hash>', 'from a marker')
    .option('-q, --query <words>', 'the best matches, with their context')
    .option('--match <text>', 'every line that contains this text, with an exact count')
    .option('--regex <pattern>', 'every line that matches this regular expression')
    .option('--lines <A-B>', 'a range of lines')
    .option('--rows <A-B>', 'a range of records, in JSON, a table, a log or search hits')
    .option('--where <filter>', 'the records that pass, such as "status>=500 and path~login"')
    .option('--columns <a,b>', 'only these fields of each record')
    .option('--count-by <field>', 'how many records have each value')
    .option('--symbol <name>', 'a function or class, in source code')
    .option('--page <number>', 'a later page of a long answer', parsePositiveInteger);

/** Returns `undefined` if no flag is set, which requests the entire original. */
export function parseRetrievalFlags({ countBy, ...flags }: RetrievalFlags): Retrieval | undefined {
  if (countBy !== undefined) return { ...flags, count_by: countBy };
  return Object.keys(flags).length > 0 ? flags : undefined;
}

export function printRetrievalPage(result: { content: string; page: number; pages: number }): void {
  const { content, page, pages: pageCount } = result;
  printLine(content);
  if (page < pageCount) printNotice(`page ${page} of ${pageCount}. For the next, add --page ${page + 1}`);
}
