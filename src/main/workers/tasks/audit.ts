import { existsSync } from 'node:fs';
import { auditTranscripts } from '../../../core/audit/index.ts';
import type { AuditReport } from '../../../core/audit/types.ts';
import { getPeriodStart } from '../../../core/ledger/periods.ts';
import { PriceTable } from '../../../core/ledger/prices.ts';
import type { Period } from '../../../core/ledger/report-types.ts';
import type { Store } from '../../../core/store/types.ts';
import type { ScanProgressCallback } from '../../../core/transcripts/index.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { withStore } from '../../platform/databases.ts';
import { getOnDemandLevel, type Settings } from '../../settings/schema.ts';
import { findUserTranscripts } from '../../transcripts.ts';

export interface AuditTaskInput {
  paths: DataPaths;
  settings: Settings;
  period: Period;
  path?: string;
  /** Shared memory from which the calling thread reads the progress ratio. */
  progress: Float64Array;
}

/** Audits transcripts with the user's level and prices. Creates no file, and not the data directory either. */
export async function runAuditTask({ paths, settings, period, path, progress }: AuditTaskInput): Promise<AuditReport> {
  const onProgress: ScanProgressCallback = (readBytes, totalBytes) => progress.fill(readBytes / totalBytes);
  const since = getPeriodStart(period, Date.now());
  const transcripts = await findUserTranscripts(path, since);
  const options = { level: getOnDemandLevel(settings), neverTouch: settings.neverTouch, since, onProgress };
  const auditWithStore = (store?: Store): Promise<AuditReport> =>
    auditTranscripts(transcripts, { ...options, sent: store, prices: new PriceTable(settings.prices) });
  return existsSync(paths.store) ? withStore(paths, auditWithStore) : auditWithStore();
}
