import type { ReportContext } from '../../core/ledger/reports/context.ts';
import { callService, findServiceUrl } from '../client/index.ts';
import { queryLedger } from '../ledger.ts';
import { resolveDataPaths } from '../platform/data-paths.ts';
import { loadCliSettings } from './settings.ts';

/** Runs `buildReport` on the ledger with the user's prices, including the requests that a running service has queued. */
export async function readLedgerReport<Report>(
  buildReport: (context: ReportContext) => Promise<Report>,
): Promise<Report> {
  const paths = resolveDataPaths();
  const [settings, url] = await Promise.all([loadCliSettings(paths), findServiceUrl(paths)]);
  // The service writes its ledger in batches, and flushes it before any query.
  if (url) await callService(paths, url, 'GET /control/quota').catch(() => {});
  return queryLedger(paths, settings.current.prices, buildReport);
}
