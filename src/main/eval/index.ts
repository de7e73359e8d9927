import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { HeadroomError } from '../../core/errors.ts';
import type { PriceTable } from '../../core/ledger/prices.ts';
import { readEvalCases } from './case-files.ts';
import { compareSuiteResults, type EvalReport } from './report.ts';
import { type AttemptPair, type EvalConfig, runCasePair } from './run-case.ts';
import { BUILT_IN_SUITES } from './suites.ts';
import type { EvalCase, EvalSuite } from './types.ts';

/** This many consecutive failures indicate a systematic error, so the run stops to avoid further cost. */
const MAX_CONSECUTIVE_FAILURES = 3;

/** Loads up to `limit` cases for each of `names`, a built-in suite or a file path. Defaults to all built-in suites. */
export function loadEvalSuites(names: readonly string[], limit: number, supportsTools: boolean): EvalSuite[] {
  const suites = (names.length > 0 ? names : Object.keys(BUILT_IN_SUITES)).map((name) => {
    const cases = loadSuiteCases(name).filter(({ expected }) => supportsTools || Array.isArray(expected));
    // Sample evenly across the file, because adjacent questions share an article.
    const step = Math.max(1, cases.length / limit);
    const length = Math.min(limit, cases.length);
    return {
      name: basename(name),
      cases: Array.from({ length }, (_, index) => cases[Math.floor(index * step)] as EvalCase),
    };
  });
  const runnable = suites.filter(({ cases }) => cases.length > 0);
  if (runnable.length === 0)
    throw new HeadroomError('invalid_request', 'All selected cases require tools. Remove --no-tools.');
  return runnable;
}

function loadSuiteCases(name: string): EvalCase[] {
  const builtIn = Object.hasOwn(BUILT_IN_SUITES, name) && BUILT_IN_SUITES[name];
  if (builtIn) return builtIn();
  if (statSync(name, { throwIfNoEntry: false })?.isDirectory() === false) return readEvalCases(name);
  throw new HeadroomError(
    'not_found',
    `${name} is neither a file nor a built-in suite (${Object.keys(BUILT_IN_SUITES).join(', ')}).`,
  );
}

export async function runEvaluation(
  suites: readonly EvalSuite[],
  config: EvalConfig,
  prices: PriceTable,
  onProgress: (startedCount: number, totalCount: number) => void,
): Promise<EvalReport> {
  const { model, level, tools: supportsTools } = config;
  const report: EvalReport = { model: model.name, level, retrieval: supportsTools, suites: [], failures: [] };
  const totalCount = suites.reduce((sum, { cases }) => sum + cases.length, 0);
  let [startedCount, consecutiveFailureCount] = [0, 0];
  for (const { name, cases } of suites) {
    const pairs: AttemptPair[] = [];
    for (const evalCase of cases) {
      if (consecutiveFailureCount === MAX_CONSECUTIVE_FAILURES) break;
      onProgress(startedCount++, totalCount);
      try {
        pairs.push(await runCasePair(evalCase, config));
        consecutiveFailureCount = 0;
      } catch (error) {
        if (!(error instanceof HeadroomError)) throw error;
        report.failures.push(error.message);
        consecutiveFailureCount++;
      }
    }
    if (pairs.length > 0) report.suites.push(compareSuiteResults(name, pairs, model.name, prices));
  }
  if (report.suites.length === 0) throw new HeadroomError('service', report.failures.at(-1) ?? '');
  if (startedCount < totalCount)
    report.failures.push(`Stopped with ${totalCount - startedCount} of ${totalCount} cases not run.`);
  return report;
}
