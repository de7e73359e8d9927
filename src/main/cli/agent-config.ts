import { HeadroomError } from '../../core/errors.ts';
import { createInstallation, type Installation, isAgentInstalled } from '../agents/headroom-installation.ts';
import type { DesiredState } from '../agents/journal.ts';
import { applyConfigPlan, planConfigChanges, previewConfigPlan } from '../agents/persistent-wrap.ts';
import { getAgentProfile } from '../agents/profiles/index.ts';
import { previewStatusLine } from '../agents/toggle-summary.ts';
import type { AgentProfile } from '../agents/types.ts';
import type { AgentTogglePreview, WrapModeChoice } from '../api/agents.ts';
import { createUpstreamWriter, resolveServiceUrl } from '../client/connect.ts';
import { resolveDataPaths } from '../platform/data-paths.ts';
import { printJson, printLine, printNotice } from './output.ts';
import { loadCliSettings } from './settings.ts';

export interface ConfigEditFlags {
  dryRun?: boolean;
  json?: boolean;
}

/** Resolves the service URL without starting the service. */
export async function loadInstallation(paths = resolveDataPaths()): Promise<Installation> {
  return createInstallation(paths, await resolveServiceUrl(paths, await loadCliSettings(paths)));
}

export function getInstalledProfile(installation: Installation, name: string): AgentProfile {
  const profile = getAgentProfile(name);
  if (isAgentInstalled(installation, profile)) return profile;
  throw new HeadroomError('not_found', `${profile.name} was not found on this machine. ${profile.installHint}`);
}

/** Applies `desiredState` to one agent's config, unless `dryRun` is set, and returns the file changes. */
export async function changeAgentConfig(
  installation: Installation,
  profile: AgentProfile,
  desiredState: DesiredState,
  dryRun?: boolean,
): Promise<AgentTogglePreview> {
  const plan = planConfigChanges(installation, profile, desiredState);
  const preview = {
    changes: previewConfigPlan(installation, plan),
    manualSteps: desiredState.wrap ? plan.manualSteps : [],
    statusLine: desiredState.wrap && previewStatusLine(profile, plan),
  };
  if (!dryRun) await applyConfigPlan(installation, plan, createUpstreamWriter(installation.paths));
  return preview;
}

/** Prints a line on each mode, and what the proxy would disable or break in this setup. */
export function printWrapModeChoice({ mode, summaries, reason }: WrapModeChoice): void {
  for (const [name, summary] of Object.entries(summaries))
    printNotice(`With --${name}${name === mode ? ' (selected)' : ''}: ${summary}`);
  if (reason) printNotice(reason);
}

export function printConfigChanges(
  preview: AgentTogglePreview,
  successMessage: string,
  { dryRun, json }: ConfigEditFlags,
): void {
  if (json) {
    printJson(preview);
    return;
  }
  for (const { action, path, diff } of preview.changes) printLine([`${action} ${path}`, ...diff].join('\n  '));
  printLine(dryRun ? 'Nothing was changed.' : successMessage);
  for (const step of preview.manualSteps) printLine(`To do: ${step}`);
  if (preview.warning) printNotice(preview.warning);
}
