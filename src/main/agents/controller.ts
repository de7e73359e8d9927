import type { AgentActivity } from '../../core/ledger/reports/agent-activity.ts';
import type { AgentStatus, AgentsReport, AgentTogglePreview, WrapOptions } from '../api/agents.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { buildGatewaySettings, type GatewayCredentials } from '../settings/gateways.ts';
import type { SettingsFile } from '../settings/index.ts';
import { diagnoseAgent, diagnoseResponseStatus, type ServiceEvidence } from './diagnosis.ts';
import { createServiceInstallation, type Installation } from './headroom-installation.ts';
import { type AgentJournal, type DesiredState, readJournal } from './journal.ts';
import {
  applyConfigPlan,
  isJournalStale,
  planConfigChanges,
  previewConfigPlan,
  updateAllAgents,
} from './persistent-wrap.ts';
import { countRunningAgents } from './process-markers.ts';
import { AGENT_PROFILES, getAgentProfile } from './profiles/index.ts';
import { formatRecentUseWarning, isRecentRequest } from './status.ts';
import { previewStatusLine, summarizeToggle } from './toggle-summary.ts';
import { chooseWrapMode, requireWrapMode } from './wrap-mode.ts';
import { listWrapUpstreams, removeUnusedWrapUpstreams } from './wrap-upstreams.ts';

interface AgentControllerDependencies {
  paths: DataPaths;
  settings: SettingsFile;
  getActivity(): Promise<AgentActivity>;
}

/** Wraps and unwraps agents from inside the service, for the tray and the dashboard. */
export class AgentController {
  readonly #dependencies: AgentControllerDependencies;
  readonly #installation: Installation;

  constructor(dependencies: AgentControllerDependencies, serviceUrl: string, env: NodeJS.ProcessEnv) {
    this.#dependencies = dependencies;
    this.#installation = createServiceInstallation(dependencies.paths, dependencies.settings, serviceUrl, env);
  }

  async buildReport(): Promise<AgentsReport> {
    const evidence = await this.#getEvidence();
    const agents = AGENT_PROFILES.map((profile) => diagnoseAgent(this.#installation, profile, evidence));
    const [latest] = evidence.activity.outcomes;
    const upstreamUsers = AGENT_PROFILES.flatMap(
      (profile) => listWrapUpstreams(this.#installation.paths, profile)?.map((name) => [name, profile.name]) ?? [],
    );
    return {
      agents,
      latestRequest: latest && { agent: latest.agent, at: latest.at, failure: diagnoseResponseStatus(latest.status) },
      upstreamUsers: Object.fromEntries(upstreamUsers),
      warning: formatRecentUseWarning(agents),
    };
  }

  async previewToggle(
    id: string,
    wrapped: boolean,
    { mode, statusLine }: WrapOptions = {},
  ): Promise<AgentTogglePreview> {
    const profile = getAgentProfile(id);
    const choice = wrapped ? await chooseWrapMode(this.#installation, profile, mode) : undefined;
    const wrap = wrapped ? (choice?.mode ?? 'proxy') : undefined;
    const plan = planConfigChanges(this.#installation, profile, { wrap, statusLine, lifted: false });
    const warning = wrapped ? undefined : formatRecentUseWarning([await this.#getStatus(id)]);
    return {
      summary: summarizeToggle(this.#installation, profile, plan),
      changes: previewConfigPlan(this.#installation, plan),
      manualSteps: plan.manualSteps,
      statusLine: previewStatusLine(profile, plan),
      choice,
      warning,
    };
  }

  async setWrapped(id: string, wrapped: boolean, { mode, statusLine }: WrapOptions = {}): Promise<AgentStatus> {
    const profile = getAgentProfile(id);
    const wrap = wrapped ? requireWrapMode(await chooseWrapMode(this.#installation, profile, mode)) : undefined;
    const plan = planConfigChanges(this.#installation, profile, { wrap, statusLine, lifted: false });
    await applyConfigPlan(this.#installation, plan, this.#addUpstreams);
    if (!wrapped) await this.pruneUpstreams();
    return this.#getStatus(id);
  }

  /** Removes the upstreams of former wraps. An agent that is still running, or was recently, may still use them. */
  async pruneUpstreams(): Promise<void> {
    const { paths, settings } = this.#dependencies;
    const requestTimes = Object.values((await this.#getEvidence()).activity.lastRequestAt);
    if (countRunningAgents(paths) === 0 && !requestTimes.some(isRecentRequest))
      removeUnusedWrapUpstreams(paths, settings);
  }

  suspendAll(): Promise<void> {
    return this.#updateAll(({ wish: desiredState }) =>
      desiredState.wrap && !desiredState.lifted ? { lifted: true } : undefined,
    );
  }

  resumeAll(): Promise<void> {
    return this.#updateAll((journal) =>
      journal.wish.lifted || isJournalStale(this.#installation, journal) ? { lifted: false } : undefined,
    );
  }

  /** Reapplies edits that refer to an earlier service port or installation path, and updates an installed plugin. */
  async refreshStale(): Promise<void> {
    const { paths } = this.#installation;
    await this.#updateAll((journal) => (isJournalStale(this.#installation, journal) ? {} : undefined));
    for (const { id, plugin } of AGENT_PROFILES)
      if (plugin && readJournal(paths, id)?.wish.wrap === 'plugin') plugin.install(paths);
  }

  async #updateAll(getChange: (journal: AgentJournal) => DesiredState | undefined): Promise<void> {
    await updateAllAgents(this.#installation, getChange, this.#addUpstreams);
  }

  readonly #addUpstreams = (
    upstreams: Record<string, string>,
    credentials: Record<string, GatewayCredentials>,
  ): void => {
    const { settings } = this.#dependencies;
    for (const [key, value] of buildGatewaySettings(settings, upstreams, credentials)) settings.set(key, value);
  };

  async #getStatus(id: string): Promise<AgentStatus> {
    return diagnoseAgent(this.#installation, getAgentProfile(id), await this.#getEvidence());
  }

  /** Ignores errors: toggling an agent must work while the ledger is unavailable. */
  async #getEvidence(): Promise<ServiceEvidence> {
    const { getActivity, settings } = this.#dependencies;
    const activity = await getActivity().catch(() => ({ lastRequestAt: {}, outcomes: [] }));
    return { activity, upstreams: settings.current.upstreams };
  }
}
