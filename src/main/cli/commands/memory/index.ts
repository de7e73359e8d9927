import { type Command, InvalidArgumentError, Option } from 'commander';
import { MEMORY_SCOPES } from '../../../../core/memory/types.ts';
import { parsePositiveInteger } from '../../options.ts';
import type { MEMORY_ACTIONS } from './actions.ts';

export function registerMemoryCommand(program: Command): void {
  const group = program.command('memory').description("the facts that a project's agents share");
  const addSubcommand = (name: keyof typeof MEMORY_ACTIONS, operands: string, description: string): Command =>
    group
      .command(`${name} ${operands}`.trim())
      .description(description)
      .option('--project <directory>', 'the project (default: the working directory)')
      .option('--json', 'print JSON')
      .action(async function () {
        await (await import('./actions.ts')).MEMORY_ACTIONS[name](this.args, this.opts());
      });
  const addWriteOptions = (subcommand: Command): Command =>
    subcommand
      .option('--topic <name>', 'a later fact on this topic replaces this one')
      .option('--importance <0-1>', 'breaks ties between equal matches', parseRatio);
  const createScopeOption = (description: string): Option =>
    new Option('--scope <scope>', description).choices(MEMORY_SCOPES).argParser(parseScope);
  const createLimitOption = (defaultLimit: number): Option =>
    new Option('--limit <count>', 'the maximum number of facts').argParser(parsePositiveInteger).default(defaultLimit);

  addWriteOptions(addSubcommand('add', '<fact...>', 'save a fact'))
    .addOption(createScopeOption('which agents can read it; the default, user, means all'))
    .option('--owner <name>', 'the agent, session or turn that it is for');
  addSubcommand('search', '<query...>', 'search by keyword, and semantically if the model is installed').addOption(
    createLimitOption(10),
  );
  addSubcommand('list', '', 'show the newest facts')
    .addOption(createScopeOption('only this scope'))
    .addOption(createLimitOption(50));
  addSubcommand('show', '<id>', 'show a fact with its history and links');
  addWriteOptions(addSubcommand('edit', '<id> [fact...]', 'change a fact, and keep the previous version'));
  addSubcommand('delete', '<id...>', 'erase facts and their history');
  addSubcommand('export', '[file]', 'write every fact as JSON Lines');
  addSubcommand('import', '<file>', 'add the facts of an export, or none if a line is invalid; - is standard input');
  addSubcommand('index', '', 'compute embeddings for the facts that were saved without the model');
}

function parseScope(text: string): string {
  const scope = MEMORY_SCOPES.find((name) => name === text.toLowerCase());
  if (scope) return scope;
  throw new InvalidArgumentError(`Allowed choices are ${MEMORY_SCOPES.join(', ')}.`);
}

function parseRatio(text: string): number {
  if (Number(text) >= 0 && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Expected a number from 0 to 1.');
}
