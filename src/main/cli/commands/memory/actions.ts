import { HeadroomError } from '../../../../core/errors.ts';
import {
  formatImportResult,
  formatMemory,
  formatMemoryDetail,
  formatSaveResult,
} from '../../../../core/memory/format.ts';
import type { ProjectMemory } from '../../../../core/memory/index.ts';
import { memoryInputSchema, memoryPageSchema, memoryUpdateSchema } from '../../../../core/memory/input-schemas.ts';
import { resolveProjectRoot } from '../../../../core/memory/projects.ts';
import type { MemoryPage } from '../../../../core/memory/types.ts';
import { formatPlainCount } from '../../../../core/util/format.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import { resolveDataPaths } from '../../../platform/data-paths.ts';
import { writeFileAtomically } from '../../../platform/files.ts';
import { type MemoryAccessOptions, withProjectMemory } from '../../../platform/project-memory.ts';
import { parseFileOperand, readInputText } from '../../input.ts';
import { printNotice, printResult } from '../../output.ts';

interface MemoryFlags {
  project?: string;
  json?: boolean;
}

/** The handler of each `headroom memory` subcommand. */
export const MEMORY_ACTIONS = {
  async add(words, flags) {
    const input = validateInput(memoryInputSchema, { ...flags, content: words.join(' ') });
    printResult(flags, await withMemory(flags, (memory) => memory.save(input), 'write'), formatSaveResult);
  },
  async search(words, flags) {
    const page = validateInput(memoryPageSchema, flags);
    printMemories(flags, await withMemory(flags, (memory) => memory.searchPage(words.join(' '), page)));
  },
  async list(_, flags) {
    printMemories(flags, await withMemory(flags, (memory) => memory.list(validateInput(memoryPageSchema, flags))));
  },
  async show([id], flags) {
    printResult(flags, await withMemory(flags, (memory) => memory.show(parseMemoryId(id))), formatMemoryDetail);
  },
  async edit([id, ...words], flags) {
    const change = validateInput(memoryUpdateSchema, {
      ...flags,
      content: words.length > 0 ? words.join(' ') : undefined,
    });
    printResult(flags, await withMemory(flags, (memory) => memory.update(parseMemoryId(id), change)), formatMemory);
  },
  async delete(ids, flags) {
    const deletedIds = [...new Set(ids.map(parseMemoryId))];
    await withMemory(flags, (memory) => memory.delete(deletedIds));
    printResult(flags, { deleted: deletedIds }, () => `Deleted ${formatPlainCount(deletedIds.length, 'memory')}.`);
  },
  async export([file = '-'], flags) {
    const text = await withMemory(flags, (memory) => memory.export());
    if (file === '-') return void process.stdout.write(text);
    writeFileAtomically(file, text);
    const exportedCount = text.split('\n').filter(Boolean).length;
    printResult(
      flags,
      { exported: exportedCount },
      () => `Exported ${formatPlainCount(exportedCount, 'memory')} to ${file}.`,
    );
  },
  async import([file], flags) {
    const text = await readInputText(parseFileOperand(file));
    printResult(flags, await withMemory(flags, (memory) => memory.import(text), 'write'), formatImportResult);
    await withMemory(flags, embedAllMemories);
  },
  async index(_, flags) {
    const indexedCount = await withMemory(flags, embedAllMemories);
    printResult(
      flags,
      { indexed: indexedCount },
      () => `Indexed ${formatPlainCount(indexedCount, 'memory')} for semantic search.`,
    );
  },
} satisfies Record<string, (operands: string[], flags: MemoryFlags) => Promise<void>>;

const withMemory = <Value>(
  { project = '.' }: MemoryFlags,
  task: (memory: ProjectMemory) => Value | Promise<Value>,
  access: MemoryAccessOptions['access'] = 'read',
): Promise<Value> => withProjectMemory(resolveDataPaths(), { project: resolveProjectRoot(project), access }, task);

function parseMemoryId(operand = ''): number {
  if (/^#?\d+$/.test(operand)) return Number(operand.replace('#', ''));
  throw new HeadroomError('invalid_request', `"${operand}" is not a memory ID. See \`headroom memory list\`.`);
}

async function embedAllMemories(memory: ProjectMemory): Promise<number> {
  let totalCount = 0;
  for (let count = await memory.backfillEmbeddings(); count > 0; count = await memory.backfillEmbeddings())
    totalCount += count;
  return totalCount;
}

function printMemories(flags: MemoryFlags, { memories, next }: MemoryPage): void {
  if (memories.length === 0 && !flags.json) printNotice('No memories found in this project.');
  else printResult(flags, memories, () => memories.map(formatMemory).join('\n'));
  if (next) printNotice('There are more. Raise --limit to see them.');
}
