import type { Command } from 'commander';
import { resolveDataPaths } from '../../../platform/data-paths.ts';
import { printResult } from '../../output.ts';

const importActions = () => import('./actions.ts');

export function registerConfigCommand(program: Command): void {
  const config = program
    .command('config')
    .description('show or change the settings; a running service applies changes immediately');

  config
    .command('get [key]', { isDefault: true })
    .alias('list')
    .description('print every setting, or one such as retention.originalDays')
    .option('--json', 'print JSON')
    .action(async (key: string | undefined, flags: { json?: boolean }) =>
      (await importActions()).printSetting(key, flags),
    );

  config
    .command('set <key> <value>')
    .description('change a setting; the value is as you would write it (on, 2 weeks, 10%, a list with commas), or JSON')
    .action(async (key: string, value: string) => (await importActions()).setSetting(key, value));

  config
    .command('unset <key>')
    .description('restore a default')
    .action(async (key: string) => (await importActions()).unsetSetting(key));

  config
    .command('path')
    .description('print the path of the settings file')
    .option('--json', 'print JSON')
    .action((flags: { json?: boolean }) => {
      const { directory, settings } = resolveDataPaths();
      printResult(flags, { folder: directory, settings }, () => settings);
    });
}
