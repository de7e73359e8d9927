import type { Command } from 'commander';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { printNotice, printResult } from '../output.ts';

export function registerStopCommand(program: Command): void {
  program
    .command('stop')
    .description('stop the background service after its in-flight responses finish')
    .option('--now', 'stop immediately, and abort those responses')
    .option('--json', 'print JSON')
    .action(async ({ now, json }: { now?: boolean; json?: boolean }) => {
      const [{ stopService }, { hasPersistentWraps }] = await Promise.all([
        import('../../client/stop.ts'),
        import('../../agents/journal.ts'),
      ]);
      const paths = resolveDataPaths();
      const stopped = await stopService(paths, now);
      printResult({ json }, { stopped }, () => (stopped ? 'The service has stopped.' : 'The service is not running.'));
      if (hasPersistentWraps(paths))
        printNotice('Some agents are still configured to use it. To undo that, run `headroom unwrap --all`.');
    });
}
