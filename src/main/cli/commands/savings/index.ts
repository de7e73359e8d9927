import { type Command, Option } from 'commander';
import { USAGE_GROUPS } from '../../../../core/ledger/conversation-types.ts';
import { createPeriodOption, parsePositiveInteger } from '../../options.ts';

export function registerSavingsCommand(program: Command): void {
  program
    .command('savings')
    .alias('stats')
    .description("what was saved, at cache prices and net of Headroom's own costs")
    .addOption(
      new Option('--by <group>', 'print a table of tokens, cost and savings').choices([
        ...USAGE_GROUPS,
        'conversation',
      ]),
    )
    .addOption(createPeriodOption().conflicts(['since', 'until']))
    .option('--since <date>', 'the first day, such as 2027-01-09, "9 Jan", 2027-01, monday or "7 days ago"')
    .option('--until <date>', 'the last day')
    .option(
      '--limit <count>',
      'the most rows for --by (default: 50 conversations, and all of the others)',
      parsePositiveInteger,
    )
    .option('--json', 'print JSON')
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .action(async (flags, command) => (await import('./action.ts')).printSavings(flags, command));
}
