import { type Command, Option } from 'commander';
import type { StatusLineFlags } from './action.ts';

/** An agent's own invocation never gets here: `cli/index.ts` runs it without loading the commands. */
export function registerStatusLineCommand(program: Command): void {
  program
    .command('statusline')
    .description("print one line with the saving, the cache countdown and the quota, for an agent's status line")
    .addOption(
      new Option(
        '--agent <id>',
        "read this agent's session from standard input, instead of showing today's totals",
      ).choices(['claude', 'copilot']),
    )
    .option('--home <directory>', 'the data directory')
    .option('--json', 'print JSON')
    .action(async (flags: StatusLineFlags) => (await import('./action.ts')).printStatusLine(flags));
}
