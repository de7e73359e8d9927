import { existsSync } from 'node:fs';
import { getPeriodStart } from '../../../core/ledger/periods.ts';
import { PriceTable } from '../../../core/ledger/prices.ts';
import { analyzeTranscripts } from '../../../core/optimize/index.ts';
import type { Analysis } from '../../../core/optimize/types.ts';
import type { Store } from '../../../core/store/types.ts';
import type { Installation } from '../../agents/headroom-installation.ts';
import { queryLedger } from '../../ledger.ts';
import { readAgentSetup } from '../../optimize/agent-setup.ts';
import { readAppliedLevers } from '../../optimize/applied-levers.ts';
import { withStore } from '../../platform/databases.ts';
import { findUserTranscripts } from '../../transcripts.ts';
import type { AuditTaskInput } from './audit.ts';

type OptimizeTaskInput = Omit<AuditTaskInput, 'paths'> & { installation: Installation };

/** Forecasts the levers with the user's settings and prices. Creates no file. */
export async function runOptimizeTask({
  installation,
  settings,
  period,
  path,
  progress,
}: OptimizeTaskInput): Promise<Analysis> {
  const { paths } = installation;
  const transcripts = await findUserTranscripts(path);
  const analyzeWithStore = (store?: Store): Promise<Analysis> =>
    analyzeTranscripts(transcripts, {
      settings,
      since: getPeriodStart(period, Date.now()),
      prices: new PriceTable(settings.prices),
      applied: readAppliedLevers(paths, settings),
      sent: store,
      readSetup: (agent) => readAgentSetup(installation, agent),
      queryLedger: (buildReport) => queryLedger(paths, settings.prices, buildReport),
      onProgress: (readBytes, totalBytes) => progress.fill(readBytes / totalBytes),
    });
  return existsSync(paths.store) ? withStore(paths, analyzeWithStore) : analyzeWithStore();
}
