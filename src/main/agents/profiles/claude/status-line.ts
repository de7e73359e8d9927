import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { toObject } from '../../../../core/util/json.ts';
import type { ConfigEdit } from '../../config-edits/types.ts';
import type { LaunchContext, ProfileContext } from '../../types.ts';
import { buildStatusLineSetting, type ShellName, STATUS_LINE_KEY } from '../shared/status-line.ts';
import {
  createUserVariableResolver,
  getManagedSettingsPaths,
  getProjectSettingsPaths,
  getUserSettingsPath,
} from './settings.ts';

/** On Windows, Claude Code runs a command in Git Bash if that is installed. */
function detectShell(context: ProfileContext): ShellName {
  if (context.platform !== 'win32') return 'posix';
  const getVariable = createUserVariableResolver(context);
  const programDirectories = [getVariable('ProgramFiles'), join(context.userHome, 'AppData', 'Local', 'Programs')];
  const bashPaths = [
    getVariable('CLAUDE_CODE_GIT_BASH_PATH'),
    ...programDirectories.map((directory) => directory && join(directory, 'Git', 'bin', 'bash.exe')),
  ];
  return bashPaths.some((path) => path && existsSync(path)) ? 'posix' : 'powershell';
}

/** A project's status line takes precedence over this edit, so only the user's and the organization's prevent it. */
export function getClaudeStatusLineEdit(context: ProfileContext): ConfigEdit | undefined {
  const file = getUserSettingsPath(context);
  if ([file, ...getManagedSettingsPaths(context)].some((path) => context.readConfig(path, STATUS_LINE_KEY)))
    return undefined;
  return {
    file,
    path: [STATUS_LINE_KEY],
    value: buildStatusLineSetting(context.statusLineCommand, detectShell(context)),
  };
}

/** Returns the `--settings` of one launch with Headroom's status line, unless that would hide another. */
export function addLaunchStatusLine(
  context: LaunchContext,
  settings: Record<string, unknown>,
): Record<string, unknown> {
  const layers = [settings, ...getProjectSettingsPaths(context).map((file) => context.readConfig(file))];
  if (context.statusLine === false || layers.some((layer) => toObject(layer)[STATUS_LINE_KEY])) return settings;
  return { ...settings, [STATUS_LINE_KEY]: getClaudeStatusLineEdit(context)?.value };
}
