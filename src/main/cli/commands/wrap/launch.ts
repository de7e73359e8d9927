import { HeadroomError } from '../../../../core/errors.ts';
import { createInstallation, findExecutable } from '../../../agents/headroom-installation.ts';
import { readJournal } from '../../../agents/journal.ts';
import { getLaunchBuilder, prepareLaunch, runInForeground } from '../../../agents/launch.ts';
import { createProcessMarkerDirectory } from '../../../agents/process-markers.ts';
import { createCommandProfile } from '../../../agents/profiles/generic-command.ts';
import { getAgentProfile } from '../../../agents/profiles/index.ts';
import { assertStatusLineSupported } from '../../../agents/status-line.ts';
import { chooseWrapMode, requireWrapMode } from '../../../agents/wrap-mode.ts';
import type { WrapMode } from '../../../api/agents.ts';
import { connectToService, createUpstreamWriter } from '../../../client/connect.ts';
import { resolveDataPaths } from '../../../platform/data-paths.ts';
import { printWrapModeChoice } from '../../agent-config.ts';
import { printNotice } from '../../output.ts';
import { loadCliSettings } from '../../settings.ts';
import { startLaunchSummary } from './summary.ts';

export interface LaunchFlags {
  mode?: WrapMode;
  serena?: boolean;
  statusline?: boolean;
  /** `name` is an arbitrary executable, not an agent ID. */
  isCommand?: boolean;
}

export async function launchAgent(name: string, args: string[], { isCommand, ...flags }: LaunchFlags): Promise<void> {
  const paths = resolveDataPaths();
  const profile = isCommand ? createCommandProfile(name) : getAgentProfile(name);
  // Validates the launch mode and the executable before the service is started.
  getLaunchBuilder(profile, flags.mode);
  if (flags.statusline) assertStatusLineSupported(profile);
  const installation = createInstallation(paths, '');
  const command = findExecutable(installation, profile.executable ?? name);
  if (!command)
    throw new HeadroomError('not_found', `${profile.name} was not found on the PATH. ${profile.installHint}`);

  const choice = await chooseWrapMode(installation, profile, flags.mode);
  const mode = requireWrapMode(choice);
  const tempDirectory = createProcessMarkerDirectory(paths);
  const options = { serena: flags.serena, statusLine: flags.statusline, mode, args, tempDirectory };
  // The plugin finds the service by itself, so its launch is validated before the service is started.
  const pluginLaunch = mode === 'plugin' && prepareLaunch(installation, profile, options);
  installation.url = await connectToService(paths, await loadCliSettings(paths), printNotice);
  const { notes, upstreams, ...prepared } = pluginLaunch || prepareLaunch(installation, profile, options);
  const isUserChoice = flags.mode === 'plugin' || readJournal(paths, profile.id)?.wish.wrap === mode;
  if (choice && !isUserChoice) printWrapModeChoice(choice);
  await createUpstreamWriter(paths)(upstreams);
  for (const note of notes) printNotice(note);
  const printSummary = startLaunchSummary(installation, profile.id);
  process.exitCode = await runInForeground({ command, ...prepared });
  await printSummary();
}
