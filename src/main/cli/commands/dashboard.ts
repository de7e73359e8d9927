import type { Command } from 'commander';
import { buildDashboardUrl } from '../../client/index.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { printNotice, printResult } from '../output.ts';
import { loadCliSettings } from '../settings.ts';

export function registerDashboardCommand(program: Command): void {
  program
    .command('dashboard')
    .description('open the dashboard, signed in, and start the service if it is not running')
    .option('--no-open', 'only print the URL')
    .option('--json', 'print JSON')
    .action(async (flags: { open: boolean; json?: boolean }) => {
      const { connectToService } = await import('../../client/connect.ts');
      const paths = resolveDataPaths();
      const url = buildDashboardUrl(paths, await connectToService(paths, await loadCliSettings(paths), printNotice));
      printResult(flags, { url }, () => url);
      if (!flags.open) return;
      const { openInBrowser } = await import('../../platform/browser.ts');
      if (!(await openInBrowser(url))) printNotice('No browser was opened. Paste the URL into one.');
    });
}
