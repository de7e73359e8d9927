import { type Command, Option } from 'commander';
import { HeadroomError } from '../../../core/errors.ts';
import { deepMerge } from '../../../core/util/json.ts';
import {
  COMPAT_COMMAND_REPLACEMENTS,
  COMPAT_OPTIONS,
  formatUnsupportedNotice,
  getUnsupportedVariableNotices,
} from '../../settings/compat.ts';
import { printNotice } from '../output.ts';

const SERVICE_STARTING_COMMANDS = ['proxy', 'wrap'];

/** Adds Python Headroom's flags and commands. Call it last: existing options and commands take precedence. */
export function registerCompatCommands(program: Command): void {
  for (const command of program.commands) addCompatFlags(command);
  for (const [name, replacement] of Object.entries(COMPAT_COMMAND_REPLACEMENTS)) {
    if (program.commands.some((command) => command.name() === name)) continue;
    program
      .command(`${name} [args...]`, { hidden: true })
      .allowUnknownOption()
      .helpOption(false)
      .action(() => {
        throw new HeadroomError('invalid_request', `This Headroom has no ${name} command. ${replacement}`);
      });
  }
}

function addCompatFlags(command: Command): void {
  const declaredOptions = new Set(command.options.map((option) => option.attributeName()));
  const addedOptions: Option[] = [];
  const requestedSettings: Record<string, unknown>[] = [];
  for (const compatOption of COMPAT_OPTIONS.filter(({ commands = ['proxy'] }) => commands.includes(command.name()))) {
    for (const option of (compatOption.flags ?? []).map((flag) => new Option(flag).hideHelp())) {
      if (declaredOptions.has(option.attributeName())) continue;
      addedOptions.push(option);
      command.addOption(option).on(`option:${option.name()}`, (value = 'on') => {
        const notice = formatUnsupportedNotice(compatOption, `--${option.name()}`, value);
        if (notice) printNotice(notice);
        if (compatOption.forwardedVariable) process.env[compatOption.forwardedVariable] = value;
        requestedSettings.push(compatOption.toSettings?.(value) ?? {});
      });
    }
  }
  command.hook('preAction', () => {
    for (const option of addedOptions) command.setOptionValue(option.attributeName(), undefined);
    for (const [key, value] of Object.entries(deepMerge(...requestedSettings))) {
      if (command.getOptionValueSource(key) !== 'cli') command.setOptionValue(key, value);
    }
    if (SERVICE_STARTING_COMMANDS.includes(command.name()))
      for (const notice of getUnsupportedVariableNotices(process.env)) printNotice(notice);
  });
}
