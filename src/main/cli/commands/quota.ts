import type { Command } from 'commander';
import { printResult } from '../output.ts';

export function registerQuotaCommand(program: Command): void {
  program
    .command('quota')
    .description("how much of each subscription's usage windows is used, and when they reset")
    .option('--json', 'print JSON')
    .action(async (flags: { json?: boolean }) => {
      const [{ readLedgerReport }, { buildQuotaReport }, { formatQuotaReport }, { createTextStyler }] =
        await Promise.all([
          import('../ledger.ts'),
          import('../../../core/ledger/reports/quota.ts'),
          import('../../reports/quota.ts'),
          import('../../reports/color.ts'),
        ]);
      printResult(flags, await readLedgerReport(buildQuotaReport), (report) =>
        formatQuotaReport(report, Date.now(), createTextStyler(process.stdout.isTTY)),
      );
    });
}
