import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage, HeadroomError } from '../../core/errors.ts';
import { mapValues } from '../../core/util/collections.ts';
import type { ConfigFileChange } from '../api/agents.ts';
import { getTemporaryFilePath, readFileIfExists } from '../platform/files.ts';
import type { GatewayCredentials } from '../settings/gateways.ts';
import { ConfigTransaction } from './config-edits/transaction.ts';
import type { ConfigEdit } from './config-edits/types.ts';
import { findGatewayCredentials } from './gateway-credentials.ts';
import { buildHeadroomCommand, createHostEnvironment, type Installation } from './headroom-installation.ts';
import {
  type AgentJournal,
  type DesiredState,
  deleteJournal,
  hasPersistentWraps,
  isRoutedThroughProxy,
  listJournaledAgentIds,
  readJournal,
  writeJournal,
} from './journal.ts';
import { buildLoginEntry, previewLoginEntry, setLoginEntryEnabled } from './login-entry.ts';
import { createProfileContext } from './profile-context.ts';
import { getAgentProfile } from './profiles/index.ts';
import { buildStatusLineEdits, resolveStatusLineState } from './status-line.ts';
import type { AgentProfile, ProfileContext } from './types.ts';

/** Registers gateway URLs, by upstream name, with the service. */
type AddUpstreams = (upstreams: Record<string, string>, credentials: Record<string, GatewayCredentials>) => unknown;

/** The uncommitted edits that bring one agent's config files to a desired state. */
export interface ConfigPlan {
  id: string;
  transaction: ConfigTransaction;
  before?: AgentJournal;
  after: AgentJournal;
  upstreams: Record<string, string>;
  /** By upstream name. Empty if the plan only reapplies a wrap, since its environment has no keys. */
  credentials: Record<string, GatewayCredentials>;
  manualSteps: string[];
  /** Recomputes the plan from the current file contents. */
  replan(): ConfigPlan;
}

const MAX_WRITE_ATTEMPTS = 3;

const getHeadroomArgv = ({ paths }: Installation): string[] => {
  const { command, args } = buildHeadroomCommand(paths);
  return [command, ...args];
};

/** Plans in two steps: revert all journaled edits, then apply the journal's desired state updated with `change`. */
export function planConfigChanges(installation: Installation, profile: AgentProfile, change: DesiredState): ConfigPlan {
  const before = readJournal(installation.paths, profile.id);
  const desiredState = { ...before?.wish, ...change, statusLine: resolveStatusLineState(before, change) };
  const transaction = new ConfigTransaction(before);
  // An existing wrap uses the variables recorded when it was made, not those of the process that started the service.
  const recordedVariables = change.wrap ? undefined : before?.variables;
  const env = recordedVariables
    ? { HOME: installation.env.HOME, USERPROFILE: installation.env.USERPROFILE, ...recordedVariables }
    : installation.env;
  const { context, accessedVariables, upstreams, upstreamVariables } = createProfileContext(
    { ...installation, env },
    profile,
    transaction,
  );
  const edits = [
    ...buildEdits(desiredState, profile, context),
    ...buildStatusLineEdits(desiredState, profile, context),
  ];
  const manualSteps = isRoutedThroughProxy(desiredState) ? collectManualSteps(profile, context, edits) : [];
  const credentials = mapValues(change.wrap ? upstreamVariables : {}, (variable) =>
    findGatewayCredentials(variable, {
      env,
      configs: transaction.openConfigs,
      loginKeys: profile.listLoginKeys?.(context) ?? [],
    }),
  );
  const variables = { ...recordedVariables, ...accessedVariables };
  const after = {
    wish: desiredState,
    at: Date.now(),
    url: installation.url,
    command: getHeadroomArgv(installation),
    serviceFlags: installation.serviceFlags,
    variables,
    ...transaction.apply(edits),
  };
  return {
    id: profile.id,
    transaction,
    before,
    after,
    upstreams,
    credentials,
    manualSteps,
    replan: () => planConfigChanges(installation, profile, change),
  };
}

function buildEdits(
  { wrap, mcp, lifted: isSuspended, hiddenItems, longCacheTtl }: DesiredState,
  profile: AgentProfile,
  context: ProfileContext,
): ConfigEdit[] {
  const activeMode = isSuspended ? undefined : wrap;
  const retrievalEdits = activeMode || mcp ? profile.getRetrievalEdits?.(context, activeMode === 'proxy') : [];
  const compressionEdits =
    activeMode && { plugin: profile.plugin?.getEdits, proxy: profile.getRoutingEdits }[activeMode]?.(context);
  const hidingEdits = (hiddenItems && profile.optimizer?.getHidingEdits(context, hiddenItems, activeMode)) ?? [];
  const isReplaced = ({ file, path }: ConfigEdit): boolean =>
    hidingEdits.some((edit) => edit.file === file && isDeepStrictEqual(edit.path, path));
  // Retrieval edits are written first, so that an agent is never routed without the retrieve tool.
  return [
    ...(retrievalEdits ?? []),
    ...(compressionEdits ?? []).filter((edit) => !isReplaced(edit)),
    ...hidingEdits,
    ...((longCacheTtl && profile.optimizer?.getLongCacheTtlEdits?.(context)) || []),
  ];
}

function collectManualSteps(
  { name, getRoutingEdits, getManualSteps }: AgentProfile,
  context: ProfileContext,
  edits: ConfigEdit[],
): string[] {
  const steps = getManualSteps?.(context) ?? [];
  const referencesProxy = edits.some(({ value }) => JSON.stringify(value).includes(context.proxyBaseUrl));
  if (steps.length > 0 || !getRoutingEdits || referencesProxy) return steps;
  return [`${name} has no provider that Headroom can route yet. Set one up in ${name}, then wrap it again.`];
}

/** The service must start at login while any agent's config points at it. */
function needsLoginEntry({ paths }: Installation, { id, after }: ConfigPlan): boolean {
  const otherIds = listJournaledAgentIds(paths).filter((otherId) => otherId !== id);
  return isRoutedThroughProxy(after.wish) || hasPersistentWraps(paths, isRoutedThroughProxy, otherIds);
}

export const previewLoginChange = (installation: Installation, plan: ConfigPlan): ConfigFileChange[] =>
  previewLoginEntry(
    buildLoginEntry(installation.paths, createHostEnvironment(installation), installation.serviceFlags),
    needsLoginEntry(installation, plan),
  );

export const previewConfigPlan = (installation: Installation, plan: ConfigPlan): ConfigFileChange[] => [
  ...plan.transaction.preview(),
  ...previewLoginChange(installation, plan),
  ...previewNewUpstreams(installation, plan),
];

function previewNewUpstreams({ paths }: Installation, { upstreams }: ConfigPlan): ConfigFileChange[] {
  const settingsText = readFileIfExists(paths.settings);
  const diff = Object.entries(upstreams)
    .filter(([, url]) => !settingsText?.includes(JSON.stringify(url)))
    .map(([name, url]) => `+upstreams.${name}: ${url}`);
  return diff.length > 0 ? [{ path: paths.settings, action: settingsText ? 'edit' : 'create', diff }] : [];
}

export async function applyConfigPlan(
  installation: Installation,
  plan: ConfigPlan,
  addUpstreams?: AddUpstreams,
  attempt = 1,
): Promise<void> {
  const { id, transaction, before, after } = plan;
  const login = buildLoginEntry(installation.paths, createHostEnvironment(installation), installation.serviceFlags);
  await addUpstreams?.(plan.upstreams, plan.credentials);
  if (after.wish.wrap === 'plugin') getAgentProfile(id).plugin?.install(installation.paths);
  getAgentProfile(id).optimizer?.installFiles?.(installation.paths, after.wish.hiddenItems ?? []);
  if (before?.writer) {
    const files = [login.path, ...before.changes.map(({ file }) => file)];
    for (const file of files) rmSync(getTemporaryFilePath(file, before.writer), { force: true });
  }
  // After a crash each file is in its old or its new state. This interim journal can undo both.
  writeJournal(installation.paths, id, {
    ...after,
    writer: process.pid,
    changes: [...(before?.changes ?? []), ...after.changes],
    created: [...after.created, ...(before?.created ?? [])],
  });
  // A running agent can write its own files at any time.
  const modifiedFile = transaction.findConcurrentlyModifiedFile();
  if (modifiedFile) {
    if (attempt < MAX_WRITE_ATTEMPTS) return applyConfigPlan(installation, plan.replan(), addUpstreams, attempt + 1);
    const message = `${modifiedFile} was modified during each of ${MAX_WRITE_ATTEMPTS} write attempts.`;
    throw new HeadroomError('settings', `${message} Close the agent, and try again.`);
  }
  transaction.commit();
  setLoginEntryEnabled(login, needsLoginEntry(installation, plan));
  const { wrap, mcp, hiddenItems, longCacheTtl } = after.wish;
  if (wrap || mcp || hiddenItems || longCacheTtl) writeJournal(installation.paths, id, after);
  else deleteJournal(installation.paths, id);
}

/**
 * Applies `getChange(journal)` to each journaled agent, and returns the IDs of those that changed.
 * Errors are thrown together at the end, so that one invalid file does not block the other agents.
 */
export async function updateAllAgents(
  installation: Installation,
  getChange: (journal: AgentJournal) => DesiredState | undefined,
  addUpstreams?: AddUpstreams,
): Promise<string[]> {
  const changedIds: string[] = [];
  const failures: string[] = [];
  for (const id of listJournaledAgentIds(installation.paths)) {
    try {
      const journal = readJournal(installation.paths, id);
      const change = journal && getChange(journal);
      if (!change) continue;
      await applyConfigPlan(installation, planConfigChanges(installation, getAgentProfile(id), change), addUpstreams);
      changedIds.push(id);
    } catch (error) {
      failures.push(getErrorMessage(error));
    }
  }
  if (failures.length > 0) throw new HeadroomError('settings', failures.join(' '));
  return changedIds;
}

/** Whether the edits are incomplete, or refer to a different service URL, service flags or Headroom path. */
export const isJournalStale = (
  installation: Installation,
  { url, command, serviceFlags = [], writer: writerPid }: AgentJournal,
): boolean =>
  writerPid !== undefined ||
  url !== installation.url ||
  !isDeepStrictEqual(serviceFlags, installation.serviceFlags ?? []) ||
  !isDeepStrictEqual(command, getHeadroomArgv(installation));
