// Chooses between the proxy and the plugin, for an agent that has both.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { HeadroomError } from '../../core/errors.ts';
import type { WrapMode, WrapModeChoice } from '../api/agents.ts';
import { ConfigTransaction } from './config-edits/transaction.ts';
import { findExecutable, type Installation } from './headroom-installation.ts';
import { readJournal } from './journal.ts';
import { createProfileContext } from './profile-context.ts';
import type { AgentPlugin, AgentProfile } from './types.ts';

const VERSION_TIMEOUT_MS = 10_000;

export function getAgentPlugin({ name, plugin }: AgentProfile): AgentPlugin {
  if (plugin) return plugin;
  throw new HeadroomError('invalid_request', `${name} has no plugin mode.`);
}

/**
 * Selects `requestedMode`, or else the mode of the persistent wrap, or else the plugin if the proxy has a drawback.
 * Both save the same on tool results, and only the proxy has the extras. Returns `undefined` if there is no choice.
 */
export async function chooseWrapMode(
  installation: Installation,
  profile: AgentProfile,
  requestedMode?: WrapMode,
): Promise<WrapModeChoice | undefined> {
  if (!profile.plugin && requestedMode !== 'plugin') return undefined;
  const plugin = getAgentPlugin(profile);
  const journal = readJournal(installation.paths, profile.id);
  const { context } = createProfileContext(installation, profile, new ConfigTransaction());
  const drawback = plugin.findProxyDrawback(context);
  const mode = requestedMode ?? journal?.wish.wrap ?? (drawback ? 'plugin' : 'proxy');
  const version = await readAgentVersion(installation, profile);
  const contextLimit = isOlderVersion(version, plugin.fullProxyContextVersion)
    ? `Behind a proxy, ${profile.name} ${version} limits the context window to 200K tokens. ` +
      `Update it to ${plugin.fullProxyContextVersion} or later.`
    : undefined;
  const reason = [drawback?.reason, contextLimit].filter(Boolean).join(' ') || undefined;
  const choice = { mode, summaries: plugin.summaries, reason };
  const versionBlocker =
    isOlderVersion(version, plugin.minVersion) &&
    `The plugin needs ${profile.name} ${plugin.minVersion} or later, and this is ${version}. Update it.`;
  const blocker = mode === 'plugin' && (plugin.findBlocker(context) ?? versionBlocker);
  if (!blocker) return choice;
  if (!requestedMode && !journal?.wish.wrap && !drawback?.isCritical)
    return { ...choice, mode: 'proxy', reason: `${blocker} ${choice.reason}` };
  const alternative = `The alternative is the proxy (\`headroom wrap ${profile.id} --proxy\`).`;
  return { ...choice, problem: `${blocker} ${alternative} ${choice.reason ?? plugin.summaries.proxy}` };
}

/** Returns the mode of `choice`, and throws if that mode cannot work. */
export function requireWrapMode(choice: WrapModeChoice | undefined): WrapMode {
  if (choice?.problem) throw new HeadroomError('settings', choice.problem);
  return choice?.mode ?? 'proxy';
}

/** An agent whose `version` cannot be read, such as an editor's own copy, is assumed to be recent. */
const isOlderVersion = (version: string | undefined, minVersion: string): boolean =>
  version !== undefined && version.localeCompare(minVersion, 'en', { numeric: true }) < 0;

async function readAgentVersion(installation: Installation, profile: AgentProfile): Promise<string | undefined> {
  const executable = profile.executable && findExecutable(installation, profile.executable);
  if (!executable) return undefined;
  const options = { env: installation.env, timeout: VERSION_TIMEOUT_MS, windowsHide: true };
  try {
    const { stdout } = await promisify(execFile)(executable, ['--version'], options);
    return /^\d+\.\d+\.\d+/.exec(stdout)?.[0];
  } catch {
    return undefined;
  }
}
