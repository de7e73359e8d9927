import type { Command } from 'commander';
import { resolveDataPathsFromDirectory } from '../../platform/data-paths.ts';

export function registerHookCommand(program: Command): void {
  program
    .command('hook', { hidden: true })
    .description("replace version 0.1's PostToolUse hook, which runs this command, with the plugin")
    .option('--home <directory>', 'the data directory')
    .action(async (flags: { home?: string }) => {
      const { loadInstallation } = await import('../agent-config.ts');
      const { isJournalStale, updateAllAgents } = await import('../../agents/persistent-wrap.ts');
      const installation = await loadInstallation(resolveDataPathsFromDirectory(flags.home));
      await updateAllAgents(installation, (journal) =>
        journal.wish.wrap === 'plugin' && isJournalStale(installation, journal) ? {} : undefined,
      );
    });
}
