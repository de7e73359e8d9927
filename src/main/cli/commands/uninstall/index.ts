import type { Command } from 'commander';
import type { UninstallFlags } from './action.ts';

export function registerUninstallCommand(program: Command): void {
  program
    .command('uninstall')
    .description("remove Headroom from every agent, stop the service and delete Headroom's data")
    .option('-y, --yes', 'delete the data without asking')
    .option('--dry-run', 'list what would be removed, and change nothing')
    .option('--json', 'print JSON')
    .action(async (flags: UninstallFlags) => (await import('./action.ts')).uninstallHeadroom(flags));
}
