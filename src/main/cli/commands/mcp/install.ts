import { HeadroomError } from '../../../../core/errors.ts';
import type { Installation } from '../../../agents/headroom-installation.ts';
import { isAgentInstalled } from '../../../agents/headroom-installation.ts';
import { readJournal } from '../../../agents/journal.ts';
import { AGENT_PROFILES, getAgentProfile } from '../../../agents/profiles/index.ts';
import { getAgentStatus } from '../../../agents/status.ts';
import type { AgentProfile } from '../../../agents/types.ts';
import type { AgentTogglePreview } from '../../../api/agents.ts';
import {
  type ConfigEditFlags,
  changeAgentConfig,
  getInstalledProfile,
  loadInstallation,
  printConfigChanges,
} from '../../agent-config.ts';
import { printJson, printLine, printNotice } from '../../output.ts';

const findMcpHosts = (installation: Installation): AgentProfile[] =>
  AGENT_PROFILES.filter((profile) => profile.getRetrievalEdits && isAgentInstalled(installation, profile));

export async function installMcpServer(names: string[], flags: ConfigEditFlags): Promise<void> {
  const installation = await loadInstallation();
  const hosts =
    names.length > 0 ? names.map((name) => getInstalledProfile(installation, name)) : findMcpHosts(installation);
  const unsupportedHost = hosts.find(({ getRetrievalEdits }) => !getRetrievalEdits);
  if (unsupportedHost) throw new HeadroomError('invalid_request', `${unsupportedHost.name} does not use MCP servers.`);
  if (hosts.length === 0) throw new HeadroomError('not_found', 'No agent that uses MCP was found on this machine.');
  printConfigChanges(
    await setMcpInstalled(installation, hosts, true, flags),
    `Installed for ${formatAgentNames(hosts)}.`,
    flags,
  );
}

export async function uninstallMcpServer(names: string[], flags: ConfigEditFlags): Promise<void> {
  const installation = await loadInstallation();
  const requestedProfiles = names.length > 0 ? names.map(getAgentProfile) : AGENT_PROFILES;
  const hosts = requestedProfiles.filter(({ id }) => readJournal(installation.paths, id)?.wish.mcp);
  const successMessage =
    hosts.length > 0 ? `Uninstalled from ${formatAgentNames(hosts)}.` : 'There was nothing to uninstall.';
  printConfigChanges(await setMcpInstalled(installation, hosts, false, flags), successMessage, flags);
  for (const { id, name } of requestedProfiles.filter(({ id }) => readJournal(installation.paths, id)?.wish.wrap)) {
    printNotice(`${name} is wrapped, so it keeps the server until \`headroom unwrap ${id}\`.`);
  }
}

export async function printMcpStatus({ json }: ConfigEditFlags): Promise<void> {
  const installation = await loadInstallation();
  const hosts = findMcpHosts(installation)
    .map((profile) => getAgentStatus(installation, profile))
    .map(({ id, name, retrieval, problem }) => ({ id, name, installed: retrieval, problem }));
  if (json) return printJson({ hosts });
  for (const { id, installed, problem } of hosts) {
    printLine(`${id.padEnd(16)}${installed ? 'installed' : 'not installed'}${problem ? `. ${problem}` : ''}`);
  }
  if (hosts.length === 0) printLine('No agent that uses MCP was found on this machine.');
}

async function setMcpInstalled(
  installation: Installation,
  hosts: AgentProfile[],
  mcp: boolean,
  { dryRun }: ConfigEditFlags,
): Promise<AgentTogglePreview> {
  // A dry run comes first, so that a parse error in any file aborts the command before anything is written.
  for (const host of hosts) await changeAgentConfig(installation, host, { mcp }, true);
  const changes = [];
  for (const host of hosts) changes.push(...(await changeAgentConfig(installation, host, { mcp }, dryRun)).changes);
  return { changes, manualSteps: [] };
}

const formatAgentNames = (hosts: AgentProfile[]): string => hosts.map(({ name }) => name).join(', ');
