import { createInterface } from 'node:readline/promises';
import { formatPlainCount } from '../../../../core/util/format.ts';
import { stopService } from '../../../client/stop.ts';
import { rewriteCliCommands } from '../../../platform/cli-command.ts';
import { resolveDataPaths } from '../../../platform/data-paths.ts';
import { printJson, printLine, printNotice } from '../../output.ts';
import { findOwnedFiles, removeOwnedFiles } from './owned-files.ts';
import { findExternalRegistrations } from './registrations.ts';

export interface UninstallFlags {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export async function uninstallHeadroom({ yes, dryRun, json }: UninstallFlags): Promise<void> {
  const paths = resolveDataPaths();
  const printProgress = json ? () => {} : printLine;
  const registrations = findExternalRegistrations(paths);
  // An error here aborts the command, which preserves the journals that a retry needs.
  for (const { name, remove } of registrations) {
    if (!dryRun) await remove();
    printProgress(`${dryRun ? 'Would remove' : 'Removed'} ${name}.`);
  }
  const stopped = !dryRun && (await stopService(paths));
  if (stopped) printProgress('Stopped the service.');

  const files = await findOwnedFiles(paths);
  const deleted = !dryRun && Boolean(yes || files.length === 0 || (await confirmDeletion(paths.directory)));
  const remainingEntries = deleted ? removeOwnedFiles(paths, files) : [];
  if (json)
    return printJson({
      registrations: registrations.map(({ name }) => name),
      stopped,
      files,
      deleted,
      left: remainingEntries,
    });
  if (dryRun) return printLine([...files.map((file) => `Would delete ${file}`), 'Nothing was changed.'].join('\n'));
  if (!deleted)
    return printLine(
      rewriteCliCommands(`Kept the data in ${paths.directory}. \`headroom uninstall --yes\` deletes it.`),
    );
  printLine(`Deleted ${formatPlainCount(files.length, 'file')} from ${paths.directory}.`);
  if (remainingEntries.length > 0)
    printNotice(
      `Kept the directory: it contains ${formatPlainCount(remainingEntries.length, 'entry')} that Headroom did not create.`,
    );
  printLine('To remove the program, use the tool that installed it, such as `npm uninstall --global headroom-ts`.');
}

async function confirmDeletion(directory: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  terminal.setPrompt(`Delete Headroom's originals, savings, memories and settings in ${directory}? [y/N] `);
  terminal.prompt();
  for await (const answer of terminal) {
    terminal.close();
    return /^y(es)?$/i.test(answer.trim());
  }
  return false;
}
