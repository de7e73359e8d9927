import type { Command } from 'commander';
import type { Level } from '../../../core/compress/types.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { parseFileOperand, readInputText } from '../input.ts';
import { createLevelOption } from '../options.ts';
import { printJson, printNotice } from '../output.ts';
import { loadCliSettings } from '../settings.ts';

interface CompressFlags {
  query?: string;
  level?: Level;
  json?: boolean;
}

export function registerCompressCommand(program: Command): void {
  program
    .command('compress')
    .description('compress a file or standard input, and store the original')
    .argument('[file]')
    .option('-q, --query <query>', 'keep the content that is relevant to this query')
    .addOption(createLevelOption())
    .option('--json', 'print the text with its hash and token counts')
    .action(async (operand: string | undefined, { query, level, json }: CompressFlags) => {
      const file = parseFileOperand(operand);
      const text = await readInputText(file);
      const paths = resolveDataPaths();
      const { compressWithLocalStore, buildTextCompressionReport } = await import('../../local-compression.ts');
      const { current: settings } = await loadCliSettings(paths, { level });
      const compression = await compressWithLocalStore(paths, settings, text, { query, file });
      const { classifyFile } = await import('../../../core/tool-call/file-class.ts');
      if (
        file &&
        ['source', 'document'].includes(classifyFile(file)) &&
        !('isLossy' in compression && compression.isLossy)
      )
        printNotice(
          `${file} stays complete, because by its name it may be source code or a document. To compress it by content, pass it on standard input.`,
        );
      if (json) printJson(await buildTextCompressionReport(text, compression));
      else process.stdout.write('text' in compression ? compression.text.replace(/\n?$/, '\n') : text);
    });
}
