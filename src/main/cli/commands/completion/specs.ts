import type { Command } from 'commander';
import { AGENT_PROFILES } from '../../../agents/profiles/index.ts';
import { getSettingDefault, listSettingKeys } from '../../../settings/keys.ts';
import { settingsSchema } from '../../../settings/schema.ts';
import { SKILL_AGENT_IDS } from '../../../skill/install-paths.ts';
import { flattenCommandTree, getFullCommandName, listSubcommands } from '../../command-tree.ts';

/** The completion candidates of one command. If there are none, the shell completes file names. */
export interface CompletionSpec {
  command: string;
  operands: string[];
  flags: string[];
  /** Candidates by previous word, which is a flag that takes a value or a setting key. */
  values: Record<string, string[]>;
}

const AGENT_IDS = AGENT_PROFILES.map(({ id }) => id);

/** Candidates by operand name. The commands do not declare them as choices, because loading them slows startup. */
const CHOICES_BY_OPERAND: Record<string, string[]> = { agent: AGENT_IDS, agents: AGENT_IDS, key: listSettingKeys() };

/** Replaces the derived spec for specific commands. */
const SPEC_OVERRIDES: Record<string, Partial<CompletionSpec>> = {
  'headroom skill install': { operands: SKILL_AGENT_IDS },
  'headroom config set': { values: Object.fromEntries(listSettingKeys().map((key) => [key, getSettingChoices(key)])) },
};

function getSettingChoices(key: string): string[] {
  if (key === 'level') return settingsSchema.shape.level.unwrap().options;
  return typeof getSettingDefault(key) === 'boolean' ? ['true', 'false'] : [];
}

export const buildCompletionSpecs = (program: Command): CompletionSpec[] =>
  flattenCommandTree(program).map(buildCompletionSpec);

function buildCompletionSpec(command: Command): CompletionSpec {
  const options = command.createHelp().visibleOptions(command);
  const [operand] = command.registeredArguments;
  const choices = operand?.argChoices ?? CHOICES_BY_OPERAND[operand?.name() ?? ''] ?? [];
  const values = options
    .filter(({ required }) => required)
    .flatMap(({ short, long, argChoices = [] }) => [short, long].flatMap((flag) => (flag ? [[flag, argChoices]] : [])));
  return {
    command: getFullCommandName(command),
    operands: [...listSubcommands(command).map((subcommand) => subcommand.name()), ...choices],
    flags: options.flatMap(({ long }) => long ?? []),
    values: Object.fromEntries(values),
    ...SPEC_OVERRIDES[getFullCommandName(command)],
  };
}
