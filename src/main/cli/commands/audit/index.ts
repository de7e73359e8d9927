import type { Command } from 'commander';
import type { Level } from '../../../../core/compress/types.ts';
import type { Period } from '../../../../core/ledger/report-types.ts';
import { resolveDataPaths } from '../../../platform/data-paths.ts';
import { createLevelOption, createPeriodOption } from '../../options.ts';
import { printResult } from '../../output.ts';
import { scanTranscripts } from '../../scan.ts';
import { loadCliSettings } from '../../settings.ts';

interface AuditFlags {
  period: Period;
  level?: Level;
  json?: boolean;
}

export function registerAuditCommand(program: Command): void {
  program
    .command('audit')
    .description('what your past sessions would have cost with Headroom; offline and read-only')
    .argument('[path]', "a transcript file or directory (default: the agents' transcript directories)")
    .addOption(createPeriodOption())
    .addOption(createLevelOption())
    .option('--json', 'print JSON')
    .action(async (path: string | undefined, { period, level, json }: AuditFlags) => {
      const { formatAuditReport } = await import('./format.ts');
      const paths = resolveDataPaths();
      const { current: settings } = await loadCliSettings(paths, { level });
      printResult({ json }, await scanTranscripts('audit', { paths, settings, period, path }), formatAuditReport);
    });
}
