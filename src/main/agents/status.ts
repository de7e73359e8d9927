import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage } from '../../core/errors.ts';
import { HOUR_MS } from '../../core/util/time.ts';
import type { AgentStatus } from '../api/agents.ts';
import { ConfigTransaction } from './config-edits/transaction.ts';
import type { ConfigEdit } from './config-edits/types.ts';
import type { Installation } from './headroom-installation.ts';
import { isAgentInstalled } from './headroom-installation.ts';
import { type AgentJournal, readJournal } from './journal.ts';
import { createProfileContext } from './profile-context.ts';
import type { AgentProfile, ProfileContext } from './types.ts';

/** The longest prompt cache TTL of any provider. */
const RECENT_REQUEST_WINDOW_MS = HOUR_MS;

export const isRecentRequest = (timestamp: number): boolean => Date.now() - timestamp < RECENT_REQUEST_WINDOW_MS;

export function getAgentStatus(installation: Installation, profile: AgentProfile, lastRequestAt?: number): AgentStatus {
  const { id, name, installHint, testedVersion, notes = [] } = profile;
  const status: AgentStatus = {
    id,
    name,
    install: installHint,
    triedWith: testedVersion,
    hasModes: profile.plugin !== undefined,
    notes,
    lastRequestAt,
    detected: isAgentInstalled(installation, profile),
    switches: profile.getRoutingEdits ? 'traffic' : 'retrieval',
    wrapped: false,
    lifted: false,
    retrieval: false,
    overrides: [],
    manualSteps: [],
  };
  try {
    const journal = readJournal(installation.paths, id);
    status.wrapped = journal?.wish.wrap !== undefined;
    status.mode = journal?.wish.wrap;
    status.lifted = status.wrapped && journal?.wish.lifted === true;
    return status.detected || journal ? { ...status, ...readStatusFromConfig(installation, profile, journal) } : status;
  } catch (error) {
    return { ...status, problem: getErrorMessage(error) };
  }
}

function readStatusFromConfig(
  installation: Installation,
  profile: AgentProfile,
  journal: AgentJournal | undefined,
): Partial<AgentStatus> {
  const transaction = new ConfigTransaction();
  const { context } = createProfileContext(
    { ...installation, env: { ...journal?.variables, ...installation.env } },
    profile,
    transaction,
  );
  const [registration] = profile.getRetrievalEdits?.(context) ?? [];
  const usesPlugin = journal?.wish.wrap === 'plugin';
  const usesProxy = journal?.wish.wrap === 'proxy' && profile.getRoutingEdits !== undefined;
  // Only the edits that connect the agent to Headroom count. The user may change the others.
  const overwrittenEdit = journal?.changes.find((change) =>
    usesPlugin || usesProxy
      ? isReferenceLost(context, change, usesPlugin ? installation.paths.plugin : journal.url)
      : isDeepStrictEqual(change.path, registration?.path) &&
        !transaction.openDocument(change.file).containsEdit(change),
  );
  return {
    retrieval: registration !== undefined && transaction.openDocument(registration.file).containsEdit(registration),
    overrides: usesPlugin ? [] : (profile.findOverrides?.(context) ?? []),
    manualSteps: usesPlugin ? [] : (profile.getManualSteps?.(context) ?? []),
    problem: overwrittenEdit
      ? formatOverwrittenEdit(overwrittenEdit)
      : usesPlugin
        ? profile.plugin?.findBlocker(context)
        : undefined,
  };
}

/** Whether `target`, a URL or a path, occurs in any string of `value`. */
export const containsReference = (value: unknown, target: string): boolean =>
  JSON.stringify(value ?? null).includes(JSON.stringify(target).slice(1, -1));

/** Whether `edit` refers to `target`, and the value that its file now has does not. */
export const isReferenceLost = ({ readConfig }: ProfileContext, edit: ConfigEdit, target: string): boolean =>
  containsReference(edit.value, target) && !containsReference(readConfig(edit.file, ...edit.path), target);

export function formatOverwrittenEdit({ file, path }: ConfigEdit): string {
  const key = path.map((selector) => (typeof selector === 'string' ? selector : selector.name)).join('.');
  return `${key} in ${file} was changed outside Headroom.`;
}

/** Returns the warning to show before `agents` are unwrapped, or `undefined` if none sent a recent request. */
export function formatRecentUseWarning(
  agents: Pick<AgentStatus, 'name' | 'lastRequestAt' | 'mode'>[],
): string | undefined {
  // The plugin's results are stored in the transcript, so a resumed conversation keeps its prefix.
  const names = agents
    .filter(({ mode }) => mode !== 'plugin')
    .filter(({ lastRequestAt = 0 }) => isRecentRequest(lastRequestAt))
    .map(({ name }) => name);
  if (names.length === 0) return undefined;
  return (
    `${new Intl.ListFormat('en').format(names)} used Headroom in the past hour. Running agents are not affected. ` +
    "Resuming one of those conversations without Headroom costs one cache write, and the model's earlier reasoning."
  );
}
