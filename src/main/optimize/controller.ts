import { HeadroomError } from '../../core/errors.ts';
import { createHidingLever } from '../../core/optimize/levers.ts';
import type { Analysis, AppliedLever, LeverChange, Recommendation } from '../../core/optimize/types.ts';
import { sumBy } from '../../core/util/collections.ts';
import { type Installation, isAgentInstalled } from '../agents/headroom-installation.ts';
import { applyConfigPlan, planConfigChanges } from '../agents/persistent-wrap.ts';
import { getAgentProfile } from '../agents/profiles/index.ts';
import type { ConfigFileChange } from '../api/agents.ts';
import type { SettingsFile } from '../settings/index.ts';
import { getSettingDefault } from '../settings/keys.ts';
import { readAppliedLevers, storeLever } from './applied-levers.ts';

interface PendingChange {
  changes: ConfigFileChange[];
  commit(): Promise<void>;
}

/** The uncommitted change that applies or undoes one lever. */
export interface LeverPlan extends PendingChange {
  lever: AppliedLever;
}

type SettingChange = Extract<LeverChange, { type: 'setting' }>;

/** Applies and undoes levers, for the CLI and the service. */
export class LeverController {
  readonly #installation: Installation;
  readonly #settings: SettingsFile;

  constructor(installation: Installation, settings: SettingsFile) {
    this.#installation = installation;
    this.#settings = settings;
  }

  listApplied(): AppliedLever[] {
    return readAppliedLevers(this.#installation.paths, this.#settings.current);
  }

  /** Plans the recommendation `id` of `analysis`, except for the tools, servers and skills named in `keptNames`. */
  planApply(analysis: Analysis, id: string, keptNames: readonly string[] = []): LeverPlan {
    if (this.listApplied().some((lever) => lever.id === id))
      throw new HeadroomError('invalid_request', `"${id}" is already applied.`);
    const recommendation = keepItems(findRecommendation(analysis, id), keptNames);
    const { change } = recommendation;
    const previousValue = change.type === 'setting' ? this.#settings.current[change.key] : undefined;
    const lever = { ...recommendation, appliedAt: Date.now(), previousValue };
    const { changes, commit } =
      change.type === 'setting' ? this.#planSetting(change, change.value) : this.#planAgentChange(change, true);
    return {
      lever,
      changes,
      commit: async () => {
        // Stored first, so that no change is ever in effect without its Undo.
        storeLever(this.#installation.paths, id, lever);
        await commit();
      },
    };
  }

  planUndo(id: string): LeverPlan {
    const applied = this.listApplied();
    const lever = applied.find((other) => other.id === id);
    if (!lever) {
      const appliedIds = applied.map((other) => other.id).join(', ') || 'none';
      throw new HeadroomError('not_found', `"${id}" is not applied. Applied: ${appliedIds}.`);
    }
    const { change, previousValue } = lever;
    const { changes, commit } =
      change.type === 'setting' ? this.#planSetting(change, previousValue) : this.#planAgentChange(change, false);
    return { lever, changes, commit: () => commit().then(() => storeLever(this.#installation.paths, id)) };
  }

  #planSetting({ key }: SettingChange, value: unknown): PendingChange {
    const settings = this.#settings;
    if (settings.overriddenKeys.includes(key))
      throw new HeadroomError('settings', `A flag or an environment variable overrides the setting ${key}.`);
    const diff = [`-${key}: ${settings.current[key]}`, `+${key}: ${value}`];
    return {
      changes: [{ path: this.#installation.paths.settings, action: 'edit', diff }],
      commit: async () => settings.set(key, value === getSettingDefault(key) ? undefined : value),
    };
  }

  #planAgentChange(change: Exclude<LeverChange, SettingChange>, isApplying: boolean): PendingChange {
    const profile = getAgentProfile(change.agent);
    if (isApplying && !isAgentInstalled(this.#installation, profile))
      throw new HeadroomError('not_found', `${profile.name} was not found on this machine. ${profile.installHint}`);
    const desiredState =
      change.type === 'hide-items'
        ? { hiddenItems: isApplying ? change.items : undefined }
        : { longCacheTtl: isApplying || undefined };
    const plan = planConfigChanges(this.#installation, profile, desiredState);
    return { changes: plan.transaction.preview(), commit: () => applyConfigPlan(this.#installation, plan) };
  }
}

function findRecommendation({ recommendations, declined, notEnoughData }: Analysis, id: string): Recommendation {
  const recommendation = recommendations.find((lever) => lever.id === id);
  if (recommendation) return recommendation;
  const reason =
    (notEnoughData && `Not enough data. ${notEnoughData}`) ??
    declined.find((lever) => lever.id === id)?.reason ??
    `Recommended: ${recommendations.map((lever) => lever.id).join(', ') || 'nothing'}.`;
  throw new HeadroomError('not_found', `"${id}" is not recommended. ${reason}`);
}

/** Removes the items in `keptNames` from `recommendation`, and their part of its forecast. */
function keepItems(recommendation: Recommendation, keptNames: readonly string[]): Recommendation {
  const { id, change, forecast } = recommendation;
  if (keptNames.length === 0) return recommendation;
  const allItems = change.type === 'hide-items' ? change.items : [];
  const unknownName = keptNames.find((name) => !allItems.some((item) => item.name === name));
  if (unknownName !== undefined || change.type !== 'hide-items') {
    const names = allItems.map(({ name }) => name).join(', ') || 'nothing';
    throw new HeadroomError('invalid_request', `"${id}" does not hide "${unknownName}". It hides ${names}.`);
  }
  const items = allItems.filter(({ name }) => !keptNames.includes(name));
  if (items.length === 0) throw new HeadroomError('invalid_request', `"${id}" changes nothing if every item is kept.`);
  const [hiddenTokens = 0, allTokens] = [items, allItems].map((list) => sumBy(list, ({ tokens }) => tokens ?? 0));
  const ratio = hiddenTokens / (allTokens || 1);
  return {
    ...recommendation,
    ...createHidingLever(change.agent, items),
    forecast: { usd: forecast.usd && forecast.usd * ratio, share: forecast.share * ratio },
  };
}
