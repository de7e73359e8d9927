import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writeFileAtomically } from './files.ts';

export const getAutostartPath = (env: NodeJS.ProcessEnv): string =>
  join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', 'headroom.desktop');

/** Sets start at login on Linux, where Electron has no API for it. https://specifications.freedesktop.org/autostart-spec */
export function setAutostart(enabled: boolean, command: string[], env: NodeJS.ProcessEnv): void {
  const file = getAutostartPath(env);
  const entry = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Headroom',
    `Exec=${command.map(quoteExecArgument).join(' ')}`,
    '',
  ];
  if (enabled) writeFileAtomically(file, entry.join('\n'));
  else rmSync(file, { force: true });
}

/** Escapes `argument` twice: for its double quotes, then as a desktop entry value. */
const quoteExecArgument = (argument: string): string =>
  `"${argument.replace(/["`$\\]/g, '\\$&')}"`.replaceAll('\\', '\\\\').replaceAll('%', '%%');
