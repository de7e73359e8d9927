import type { Command } from 'commander';

/** Returns the name of `command` with its ancestors, such as `headroom mcp install`. */
export const getFullCommandName = (command: Command): string =>
  command.parent ? `${getFullCommandName(command.parent)} ${command.name()}` : command.name();

/** Lists the subcommands shown in the help, except `help` itself. */
export const listSubcommands = (command: Command): Command[] =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((subcommand) => command.commands.includes(subcommand));

export const flattenCommandTree = (command: Command): Command[] => [
  command,
  ...listSubcommands(command).flatMap(flattenCommandTree),
];
