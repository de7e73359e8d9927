import type { Command } from 'commander';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { printJson, printNotice } from '../output.ts';
import { declareRetrieveCommand, parseRetrievalFlags, printRetrievalPage, type RetrievalFlags } from '../retrieval.ts';

export function registerRetrieveCommand(program: Command): void {
  declareRetrieveCommand(program)
    .option('--json', 'print JSON')
    .action(async (hash: string, { json, ...flags }: RetrievalFlags & { json?: boolean }) => {
      const retrieval = parseRetrievalFlags(flags);
      const [{ withStore }, { findOriginal }] = await Promise.all([
        import('../../platform/databases.ts'),
        import('../../../core/retrieve/find-original.ts'),
      ]);
      const { text, picture: image } = await withStore(resolveDataPaths(), (store) => findOriginal(store, hash));
      if (image && json) return printJson({ hash, original_image: image });
      if (image) return process.stdout.isTTY ? printNotice(text) : void process.stdout.write(image.data, 'base64');
      if (!retrieval) return json ? printJson({ hash, original_content: text }) : void process.stdout.write(text);
      const { queryOriginal } = await import('../../../core/retrieve/index.ts');
      const queryResult = await queryOriginal(text, retrieval);
      if (json) return printJson({ hash, ...queryResult });
      printRetrievalPage(queryResult);
    });
}
