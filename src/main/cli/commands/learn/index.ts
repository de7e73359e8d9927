import { resolve } from 'node:path';
import type { Command } from 'commander';
import { getPeriodStart } from '../../../../core/ledger/periods.ts';
import type { Period } from '../../../../core/ledger/report-types.ts';
import { createPeriodOption } from '../../options.ts';
import { printResult } from '../../output.ts';
import { withProgressBar } from '../../progress.ts';

interface LearnFlags {
  period: Period;
  apply?: boolean;
  file?: string;
  json?: boolean;
}

export function registerLearnCommand(program: Command): void {
  program
    .command('learn')
    .description('find the mistakes that agents repeat in a project, with no model call')
    .argument('[path]', 'a project directory or transcripts (default: the working directory)')
    .addOption(createPeriodOption())
    .option('--apply', 'write the advice as one marked block into CLAUDE.md, AGENTS.md or GEMINI.md')
    .option('--file <file>', 'the file to write instead')
    .option('--json', 'print JSON')
    .action(async (path: string | undefined, flags: LearnFlags) => {
      const [{ analyzeSessions, writeLessons }, { formatLearnReport }] = await Promise.all([
        import('./analyze.ts'),
        import('./format.ts'),
      ]);
      const since = getPeriodStart(flags.period, Date.now());
      const learned = await withProgressBar('Reading', (reportProgress) =>
        analyzeSessions(path, since, reportProgress),
      );
      if (flags.file && learned.sessions > 0) learned.files = [resolve(flags.file)];
      const written = flags.apply ? writeLessons(learned.lessons, learned.files) : undefined;
      printResult(flags, { ...learned, written }, () => formatLearnReport(learned, written));
    });
}
