import { HeadroomError } from '../../../../core/errors.ts';
import type { Period } from '../../../../core/ledger/report-types.ts';
import type { Analysis } from '../../../../core/optimize/types.ts';
import { LeverController, type LeverPlan } from '../../../optimize/controller.ts';
import { rewriteCliCommands } from '../../../platform/cli-command.ts';
import { type ConfigEditFlags, loadInstallation, printConfigChanges } from '../../agent-config.ts';
import { printJson, printLine, printResult } from '../../output.ts';
import { scanTranscripts } from '../../scan.ts';
import { loadCliSettings } from '../../settings.ts';
import { formatRecommendations } from './format.ts';

interface ApplyFlags extends ConfigEditFlags {
  keep?: string[];
  transcripts?: string;
  period?: Period;
}

async function loadOptimizer() {
  const installation = await loadInstallation();
  const settings = await loadCliSettings(installation.paths);
  return {
    controller: new LeverController(installation, settings),
    analyze: (path?: string, period: Period = path ? 'all' : '30d'): Promise<Analysis> =>
      scanTranscripts('optimize', {
        installation: { ...installation, env: { ...installation.env } },
        settings: settings.current,
        period,
        path,
      }),
  };
}

export async function listLevers(path: string | undefined, flags: { period?: Period; json?: boolean }): Promise<void> {
  const { controller, analyze } = await loadOptimizer();
  const applied = controller.listApplied();
  printResult(flags, { ...(await analyze(path, flags.period)), applied }, formatRecommendations);
}

export async function applyLevers(ids: string[], flags: ApplyFlags): Promise<void> {
  if (flags.keep && ids.length > 1) throw new HeadroomError('invalid_request', '--keep needs exactly one id.');
  const { controller, analyze } = await loadOptimizer();
  const analysis = await analyze(flags.transcripts, flags.period);
  await commitPlans(
    ids,
    (id) => controller.planApply(analysis, id, flags.keep),
    flags,
    ({ id, change }) => {
      const timing = change.type === 'setting' ? '' : ' It takes effect when the agent next starts.';
      return rewriteCliCommands(`Applied ${id}.${timing} To undo: \`headroom optimize undo ${id}\``);
    },
  );
}

export async function undoLevers(ids: string[], flags: ConfigEditFlags & { all?: boolean }): Promise<void> {
  if (ids.length > 0 === Boolean(flags.all))
    throw new HeadroomError('invalid_request', 'Name the recommendations to undo, or pass --all, but not both.');
  const { controller } = await loadOptimizer();
  const listAppliedIds = (): string[] =>
    controller
      .listApplied()
      .map(({ id }) => id)
      .reverse();
  if (flags.all && listAppliedIds().length === 0 && !flags.json) return printLine('No recommendation is applied.');
  /** Undoing a lever can bring back the one that it replaced. */
  function* iterateAppliedIds(): Iterable<string> {
    for (let [id] = listAppliedIds(); id; [id] = listAppliedIds()) yield id;
  }
  const allIds = flags.dryRun ? listAppliedIds() : iterateAppliedIds();
  await commitPlans(
    flags.all ? allIds : ids,
    (id) => controller.planUndo(id),
    flags,
    ({ id }) => `Undid ${id}.`,
  );
}

/** Each plan is made after the previous one is committed, since both may edit one file. */
async function commitPlans(
  ids: Iterable<string>,
  createPlan: (id: string) => LeverPlan,
  flags: ConfigEditFlags,
  formatSuccess: (lever: LeverPlan['lever']) => string,
): Promise<void> {
  // An invalid id must fail before anything changes.
  if (Array.isArray(ids)) for (const id of ids) createPlan(id);
  const outcomes = [];
  for (const id of ids) {
    const { lever, changes, commit } = createPlan(id);
    if (!flags.dryRun) await commit();
    outcomes.push({ id, changes });
    if (!flags.json) printConfigChanges({ changes, manualSteps: [] }, formatSuccess(lever), flags);
  }
  if (flags.json) printJson(outcomes);
}
