// Decides whether an agent's traffic reaches Headroom. The tray, the dashboard and `doctor` all show this result.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage } from '../../core/errors.ts';
import type { AgentActivity } from '../../core/ledger/reports/agent-activity.ts';
import type { AgentDiagnosis, AgentRepair, AgentStatus, DiagnosedAgent } from '../api/agents.ts';
import { ConfigTransaction } from './config-edits/transaction.ts';
import type { Installation } from './headroom-installation.ts';
import { type AgentJournal, readJournal } from './journal.ts';
import { type ConfigPlan, planConfigChanges } from './persistent-wrap.ts';
import { createProfileContext } from './profile-context.ts';
import { AGENT_PROFILES, SELF_IDENTIFYING_AGENT_IDS } from './profiles/index.ts';
import { containsReference, formatOverwrittenEdit, getAgentStatus, isReferenceLost } from './status.ts';
import type { AgentProfile, ProfileContext } from './types.ts';

/** What the service knows, as opposed to what the agent's files contain. */
export interface ServiceEvidence {
  activity: AgentActivity;
  upstreams: Record<string, string>;
  isServiceDown?: boolean;
}

interface WrappedAgent {
  installation: Installation;
  profile: AgentProfile;
  status: AgentStatus;
  journal: AgentJournal;
  evidence: ServiceEvidence;
}

export function diagnoseAgent(
  installation: Installation,
  profile: AgentProfile,
  evidence: ServiceEvidence,
): DiagnosedAgent {
  const status = getAgentStatus(installation, profile, evidence.activity.lastRequestAt[profile.id]);
  try {
    const journal = readJournal(installation.paths, profile.id);
    const agent = journal && { installation, profile, status, journal, evidence };
    const diagnosis =
      agent && status.wrapped && !status.lifted ? diagnoseWrap(agent) : diagnoseUnwrapped(status, journal);
    return { ...status, diagnosis };
  } catch (error) {
    const repair = { instruction: 'Fix that error, and check again.' };
    return { ...status, diagnosis: { state: 'failing', level: 'failure', cause: getErrorMessage(error), repair } };
  }
}

/** Explains a response's HTTP `status`, or returns `undefined` if it is a success. */
export function diagnoseResponseStatus(status: number): Required<AgentDiagnosis> | undefined {
  if (status < 400) return undefined;
  return {
    state: 'failing',
    level: 'warning',
    cause: `The latest request failed with status ${status}.`,
    repair: getResponseRepair(status),
  };
}

function getResponseRepair(status: number): AgentRepair {
  if (status >= 500) {
    const instruction = "If that persists, check the provider's status, and the `upstreams` and `network` settings.";
    return { instruction, action: 'settings' };
  }
  if (status === 401 || status === 403) return { instruction: 'Sign in to the agent again, or check its API key.' };
  if (status === 402 || status === 429)
    return { instruction: "Check the account's quota and balance, or retry later." };
  return { instruction: "The agent shows the provider's message. Pause Headroom to rule it out.", action: 'requests' };
}

/** Reads the agent's files as they are, with Headroom's edits. */
function createCurrentContext({ installation, profile, journal }: WrappedAgent): ProfileContext {
  const env = { ...journal.variables, ...installation.env };
  return createProfileContext({ ...installation, env }, profile, new ConfigTransaction()).context;
}

function diagnoseUnwrapped(status: AgentStatus, journal: AgentJournal | undefined): AgentDiagnosis {
  if (status.lifted) {
    const repair = createReapplyRepair(status);
    return { state: 'off', level: 'ok', cause: 'Suspended until the app next starts.', repair };
  }
  const cause = status.problem ?? (journal && findMissingProgram(journal));
  if (!cause) return { state: 'off', level: 'ok' };
  // A journal without a wrap belongs to `mcp install`.
  const instruction = journal
    ? `Run \`headroom mcp install ${status.id}\` again.`
    : 'Fix that before you wrap this agent.';
  return { state: 'off', level: journal ? 'failure' : 'warning', cause, repair: { instruction } };
}

function diagnoseWrap(agent: WrappedAgent): AgentDiagnosis {
  const { installation, profile, status, journal, evidence } = agent;
  const repair = createReapplyRepair(status);
  const env = { ...journal.variables, ...installation.env };
  // Computed first, because it throws for a file that does not parse, which reapplying would not repair.
  const plan = planConfigChanges({ ...installation, env }, profile, { wrap: journal.wish.wrap });
  const routeProblem = journal.wish.wrap === 'proxy' && findRouteProblem(agent, plan);
  const missingProgram = findMissingProgram(journal);
  if (missingProgram) return { state: 'failing', level: 'failure', cause: missingProgram, repair };
  if (status.problem) return { state: 'not-routed', level: 'failure', cause: status.problem, repair };
  if (routeProblem) return routeProblem;
  if (evidence.isServiceDown) {
    const instruction = 'Open the app, or run `headroom proxy --detach`.';
    return { state: 'failing', level: 'failure', cause: 'The service is unavailable.', repair: { instruction } };
  }
  const diagnosis = diagnoseTraffic(agent);
  if (diagnosis.state === 'failing') return diagnosis;
  return { ...diagnosis, ...(findProxyDrawback(agent) ?? findMissingSetting(agent, plan)) };
}

/** Finds an edit that routing does not depend on, such as the MCP server, that is gone and that `plan` restores. */
function findMissingSetting(
  { status, journal }: WrappedAgent,
  plan: ConfigPlan,
): Omit<AgentDiagnosis, 'state'> | undefined {
  const files = new ConfigTransaction();
  const missingEdit = journal.changes.find(
    (edit) =>
      !containsReference(edit.value, journal.url) &&
      !files.openDocument(edit.file).containsEdit(edit) &&
      plan.after.changes.some(({ path, value }) => isDeepStrictEqual([path, value], [edit.path, edit.value])),
  );
  if (!missingEdit) return undefined;
  const effect = status.retrieval ? '' : ' Without its MCP server, compression is lossless and saves less.';
  return { level: 'warning', cause: formatOverwrittenEdit(missingEdit) + effect, repair: createReapplyRepair(status) };
}

/** The login or the policy may have changed since the agent was wrapped. */
function findProxyDrawback(agent: WrappedAgent): Omit<AgentDiagnosis, 'state'> | undefined {
  const { profile, journal } = agent;
  if (journal.wish.wrap !== 'proxy') return undefined;
  const drawback = profile.plugin?.findProxyDrawback(createCurrentContext(agent));
  const repair = { instruction: `Run \`headroom wrap ${profile.id} --lasting --plugin\`.` };
  return drawback?.isCritical ? { level: 'warning', cause: drawback.reason, repair } : undefined;
}

/** Compares the agent's files with the edits that a new wrap would make. */
function findRouteProblem(agent: WrappedAgent, plan: ConfigPlan): AgentDiagnosis | undefined {
  const { installation, profile, status, journal, evidence } = agent;
  const context = createCurrentContext(agent);
  const repair = createReapplyRepair(status);
  const createFailure = (state: AgentDiagnosis['state'], cause: string): AgentDiagnosis => ({
    state,
    level: 'failure',
    cause,
    repair,
  });

  if (journal.url !== installation.url)
    return createFailure('failing', `Its settings do not point at ${installation.url}.`);
  const [, unknownGateway] = Object.entries(plan.upstreams).find(([name]) => !evidence.upstreams[name]) ?? [];
  if (unknownGateway) return createFailure('failing', `Its gateway ${unknownGateway} is not a known upstream.`);

  const conflict = profile.findRouteConflict?.(context);
  if (conflict) return createFailure('failing', conflict);

  const routingEdits = plan.after.changes.filter(({ value }) => containsReference(value, installation.url));
  if (profile.getRoutingEdits && routingEdits.length === 0) {
    const instruction = plan.manualSteps.join(' ');
    return {
      state: 'not-routed',
      level: 'warning',
      cause: 'Its current setup cannot be routed.',
      repair: { ...repair, instruction },
    };
  }
  const missingEdit = routingEdits.find((edit) => isReferenceLost(context, edit, installation.url));
  if (missingEdit)
    return createFailure('not-routed', `Its provider changed, and ${missingEdit.file} does not route it.`);

  const [override] = status.overrides;
  if (!override) return undefined;
  const alternative = profile.buildLaunch ? `, or start it with \`headroom wrap ${profile.id}\`` : '';
  return {
    state: 'not-routed',
    level: 'warning',
    cause: `${override.setting} in ${override.source} overrides Headroom's setting.`,
    repair: { instruction: `Remove it${alternative}.` },
  };
}

/** Judges the agent by its requests since its settings were written. */
function diagnoseTraffic({ profile, status, journal, evidence: { activity } }: WrappedAgent): AgentDiagnosis {
  const acceptsSdkName = !SELF_IDENTIFYING_AGENT_IDS.includes(profile.id) && profile.getRoutingEdits !== undefined;
  const isOwnRequest = (agent: string, at: number): boolean =>
    at >= journal.at && (agent === profile.id || (acceptsSdkName && !AGENT_PROFILES.some(({ id }) => id === agent)));

  const outcome = activity.outcomes.find(({ agent, at }) => isOwnRequest(agent, at));
  const failure = outcome && diagnoseResponseStatus(outcome.status);
  if (failure) return failure;
  if (Object.entries(activity.lastRequestAt).some(([agent, at]) => isOwnRequest(agent, at)))
    return { state: 'routed', level: 'ok' };
  if (!profile.getRoutingEdits) {
    const repair = { instruction: status.manualSteps.join(' ') };
    return { state: 'not-routed', level: 'ok', cause: 'Headroom can only add its MCP server to this agent.', repair };
  }
  return {
    state: 'waiting',
    level: 'warning',
    cause: 'It has sent no request since its settings were written.',
    repair: { instruction: ['Restart it and send a prompt.', ...status.manualSteps].join(' ') },
  };
}

function findMissingProgram({ command }: AgentJournal): string | undefined {
  const path = command.slice(0, 2).find((candidate) => !existsSync(candidate));
  return path && `Its settings refer to ${path}, which does not exist.`;
}

const createReapplyRepair = ({ id }: AgentStatus): AgentRepair => ({
  instruction: `Run \`headroom wrap ${id} --lasting\` again.`,
  action: 'reapply',
});
