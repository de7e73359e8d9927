import { findNetworkRisks } from '../../../agents/corporate-network.ts';
import type { Installation } from '../../../agents/headroom-installation.ts';
import { readJournal } from '../../../agents/journal.ts';
import { updateAllAgents } from '../../../agents/persistent-wrap.ts';
import { AGENT_PROFILES, getAgentProfile } from '../../../agents/profiles/index.ts';
import { formatRecentUseWarning, getAgentStatus } from '../../../agents/status.ts';
import { assertStatusLineSupported } from '../../../agents/status-line.ts';
import { describeSwitchTiming } from '../../../agents/toggle-summary.ts';
import { chooseWrapMode, requireWrapMode } from '../../../agents/wrap-mode.ts';
import { connectToService } from '../../../client/connect.ts';
import { callService, findServiceUrl } from '../../../client/index.ts';
import {
  type ConfigEditFlags,
  changeAgentConfig,
  getInstalledProfile,
  loadInstallation,
  printConfigChanges,
  printWrapModeChoice,
} from '../../agent-config.ts';
import { printJson, printLine, printNotice } from '../../output.ts';
import { loadCliSettings } from '../../settings.ts';
import type { LaunchFlags } from './launch.ts';

const STATUS_LINE_NOTICES = {
  on: 'A status line shows the saving, the cache countdown and the quota. To leave it out, add --no-statusline.',
  off: 'For a status line with the saving, the cache countdown and the quota, add --statusline.',
  'user-defined': 'Your own status line stays. Its script can call `headroom statusline`.',
};

export async function wrapAgent(name: string, flags: ConfigEditFlags & LaunchFlags): Promise<void> {
  const installation = await loadInstallation();
  const profile = getInstalledProfile(installation, name);
  if (flags.statusline) assertStatusLineSupported(profile);
  const settings = await loadCliSettings(installation.paths);
  const choice = await chooseWrapMode(installation, profile, flags.mode);
  const mode = requireWrapMode(choice);
  if (!flags.dryRun) installation.url = await connectToService(installation.paths, settings, printNotice);
  const preview = await changeAgentConfig(
    installation,
    profile,
    { wrap: mode, statusLine: flags.statusline, lifted: false },
    flags.dryRun,
  );
  const effect = profile.getRoutingEdits ? 'goes through Headroom' : "has Headroom's MCP server";
  const timing =
    profile.getRoutingEdits && preview.manualSteps.length > 0
      ? ' after the manual steps below.'
      : `. ${describeSwitchTiming(profile, true)}`;
  printConfigChanges(
    { ...preview, choice },
    `${profile.name} ${effect}${timing} To undo: headroom unwrap ${profile.id}`,
    flags,
  );
  if (choice && !flags.json) printWrapModeChoice(choice);
  if (preview.statusLine && !flags.json) printNotice(STATUS_LINE_NOTICES[preview.statusLine]);
  const { notes, overrides } = getAgentStatus(installation, profile);
  for (const note of notes) printNotice(note);
  if (mode === 'plugin') return;
  for (const { setting, source } of overrides) printNotice(`${setting} in ${source} overrides Headroom's setting.`);
  for (const { risk, fix } of findNetworkRisks(installation.env, settings.current)) printNotice(`${risk} ${fix}`);
}

export async function unwrapAgent(name: string, flags: ConfigEditFlags): Promise<void> {
  const installation = await loadInstallation();
  const profile = getAgentProfile(name);
  const journal = readJournal(installation.paths, profile.id);
  if (!journal?.wish.wrap && !journal?.writer) {
    return printConfigChanges({ changes: [], manualSteps: [] }, `${profile.name} is not wrapped.`, flags);
  }
  const preview = await changeAgentConfig(installation, profile, { wrap: undefined, lifted: false }, flags.dryRun);
  printConfigChanges(
    {
      ...preview,
      warning: journal.wish.wrap === 'plugin' ? undefined : await fetchRecentUseWarning(installation, [profile.id]),
    },
    `${profile.name} is unwrapped. ${describeSwitchTiming(profile, false)}`,
    flags,
  );
}

export async function unwrapAllAgents({ json }: ConfigEditFlags): Promise<void> {
  const installation = await loadInstallation();
  const unwrappedIds = await updateAllAgents(installation, ({ wish, writer }) =>
    wish.wrap || wish.mcp || writer ? { wrap: undefined, mcp: false } : undefined,
  );
  const warning = await fetchRecentUseWarning(installation, unwrappedIds);
  if (json) return printJson({ unwrapped: unwrappedIds, warning });
  const names = AGENT_PROFILES.filter(({ id }) => unwrappedIds.includes(id)).map(({ name }) => name);
  printLine(names.length > 0 ? `Unwrapped: ${names.join(', ')}.` : 'No agent is wrapped.');
  if (warning) printNotice(warning);
}

async function fetchRecentUseWarning({ paths }: Installation, agentIds: string[]): Promise<string | undefined> {
  const url = await findServiceUrl(paths);
  const report = url && (await callService(paths, url, 'GET /control/agents'));
  return report ? formatRecentUseWarning(report.agents.filter(({ id }) => agentIds.includes(id))) : undefined;
}
