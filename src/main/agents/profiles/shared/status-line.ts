import { quotePowerShellArgument, quoteShellArgument } from '../../../platform/cli-command.ts';
import type { ProcessCommand } from '../../types.ts';

export const STATUS_LINE_KEY = 'statusLine';
/** The cache countdown must advance while the agent is idle. */
const REFRESH_INTERVAL_SECONDS = 10;

const quoteForPosix = (text: string): string => (/^[\w./-]+$/.test(text) ? text : quoteShellArgument(text));

/** How each shell sets a variable for a command, and runs that command. */
const SHELL_SYNTAXES = {
  posix: {
    formatVariable: (name: string, value: string) => `${name}=${quoteForPosix(value)} `,
    formatCommand: (argv: string[]) => argv.map(quoteForPosix).join(' '),
  },
  powershell: {
    formatVariable: (name: string, value: string) => `$env:${name}=${quotePowerShellArgument(value)}; `,
    formatCommand: (argv: string[]) => `& ${argv.map(quotePowerShellArgument).join(' ')}`,
  },
  cmd: {
    formatVariable: (name: string, value: string) => `set "${name}=${value}" && `,
    // A Windows path cannot contain a double quote.
    formatCommand: (argv: string[]) => argv.map((text) => `"${text}"`).join(' '),
  },
};

export type ShellName = keyof typeof SHELL_SYNTAXES;

/** Builds the `statusLine` setting of Claude Code and Copilot CLI, which run its command in `shell`. */
export function buildStatusLineSetting({ command, args, env = {} }: ProcessCommand, shell: ShellName): object {
  const { formatVariable, formatCommand } = SHELL_SYNTAXES[shell];
  const variables = Object.entries(env).map(([name, value]) => formatVariable(name, value));
  return {
    type: 'command',
    command: variables.join('') + formatCommand([command, ...args]),
    refreshInterval: REFRESH_INTERVAL_SECONDS,
  };
}
