import type { Command } from 'commander';
import { createPeriodOption } from '../../options.ts';

const loadActions = () => import('./actions.ts');
const TRANSCRIPTS_HELP = "a transcript file or directory (default: the agents' transcript directories)";

const createForecastPeriodOption = () => createPeriodOption().default(undefined, '30d, or all for a path');

export function registerOptimizeCommand(program: Command): void {
  const optimize = program
    .command('optimize')
    .description('recommendations that lower your bill, forecast from your own sessions');
  optimize
    .command('list', { isDefault: true })
    .description('show what each recommendation would save, and what the applied ones have saved')
    .argument('[path]', TRANSCRIPTS_HELP)
    .addOption(createForecastPeriodOption())
    .option('--json', 'print JSON')
    .action(async (path, flags) => (await loadActions()).listLevers(path, flags));
  optimize
    .command('apply')
    .description('apply recommendations')
    .argument('<ids...>', 'as `headroom optimize` lists them')
    .option('--keep <names...>', 'tools, MCP servers or skills to leave as they are')
    .option('--transcripts <path>', TRANSCRIPTS_HELP)
    .addOption(createForecastPeriodOption())
    .option('--dry-run', 'show the changes without making them')
    .option('--json', 'print JSON')
    .action(async (ids, flags) => (await loadActions()).applyLevers(ids, flags));
  optimize
    .command('undo')
    .description('revert applied recommendations')
    .argument('[ids...]', 'as `headroom optimize` lists them')
    .option('--all', 'revert every applied recommendation')
    .option('--dry-run', 'show the changes without making them')
    .option('--json', 'print JSON')
    .action(async (ids, flags) => (await loadActions()).undoLevers(ids, flags));
}
