import type { Command } from 'commander';
import { rewriteCliCommands } from '../../platform/cli-command.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { printJson, printLine } from '../output.ts';

const EXIT_CODE_BY_LEVEL = { ok: 0, warning: 1, failure: 2 };

export function registerDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .alias('status')
    .description(
      "check the service, the store, each agent's route and the cache; exit 1 for a warning, 2 for a failure",
    )
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const { runDiagnostics } = await import('../../agents/doctor/index.ts');
      const findings = await runDiagnostics(resolveDataPaths());
      process.exitCode = Math.max(...findings.map(({ level }) => EXIT_CODE_BY_LEVEL[level]));
      if (json) return printJson({ findings });
      for (const { level, subject, message, fix } of findings) {
        const fixLine = fix ? `\n${' '.repeat(9)}Fix: ${fix}` : '';
        printLine(rewriteCliCommands(`${level.padEnd(9)}${subject}: ${message}${fixLine}`));
      }
    });
}
