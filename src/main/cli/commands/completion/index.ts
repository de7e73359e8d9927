import { Argument, type Command } from 'commander';
import { printLine } from '../../output.ts';

const SHELLS = ['bash', 'zsh', 'fish'] as const;

export function registerCompletionCommand(program: Command): void {
  program
    .command('completion')
    .description('print a shell completion script')
    .addArgument(new Argument('<shell>').choices(SHELLS))
    .action(async (shell: (typeof SHELLS)[number]) => {
      const [{ buildCompletionSpecs }, scripts] = await Promise.all([import('./specs.ts'), import('./scripts.ts')]);
      printLine(scripts.SCRIPT_BUILDERS[shell](buildCompletionSpecs(program)));
    });
}
