import { existsSync } from 'node:fs';
import { IN_MEMORY_PATH } from '../core/db/sqlite.ts';
import { getErrorMessage, HeadroomError } from '../core/errors.ts';
import type { TokenPrice } from '../core/ledger/price-overlay.ts';
import { PriceTable } from '../core/ledger/prices.ts';
import type { Period, SavingsReport } from '../core/ledger/report-types.ts';
import type { ReportContext } from '../core/ledger/reports/context.ts';
import { buildSavingsReport } from '../core/ledger/reports/savings.ts';
import { createSqlLedger, LEDGER_CACHE_KIBIBYTES } from '../core/ledger/sql/index.ts';
import { LEDGER_MIGRATIONS } from '../core/ledger/sql/schema.ts';
import type { Ledger } from '../core/ledger/types.ts';
import type { DataPaths } from './platform/data-paths.ts';
import { openDatabase } from './platform/databases.ts';

export type LedgerLocation = Pick<DataPaths, 'ledger' | 'postgres' | 'tenant'>;

export async function openLedger(location: LedgerLocation): Promise<Ledger> {
  return createSqlLedger(
    await openDatabase(location, 'ledger', LEDGER_MIGRATIONS, { cacheKibibytes: LEDGER_CACHE_KIBIBYTES }),
  );
}

/** Opens the ledger directly and runs `buildReport`, so it works whether or not the service is running. */
export async function queryLedger<Report>(
  paths: DataPaths,
  customPrices: Record<string, TokenPrice>,
  buildReport: (context: ReportContext) => Promise<Report>,
): Promise<Report> {
  let ledger: Ledger | undefined;
  try {
    ledger = await openLedger(existsSync(paths.ledger) ? paths : { ...paths, ledger: IN_MEMORY_PATH });
    return await buildReport({ ledger, prices: new PriceTable(customPrices), now: Date.now() });
  } catch (error) {
    throw createLedgerError(paths.ledger, error);
  } finally {
    await ledger?.close();
  }
}

export const readSavingsReport = (
  paths: DataPaths,
  customPrices: Record<string, TokenPrice>,
  period: Period,
): Promise<SavingsReport> => queryLedger(paths, customPrices, (context) => buildSavingsReport(context, period));

/** Creates a one-line error that gives `path`, with a recovery hint if the database is corrupt. */
export function createLedgerError(path: string, error: unknown): HeadroomError {
  const message = error instanceof HeadroomError ? error.message : `Cannot use ${path}: ${getErrorMessage(error)}.`;
  const hint = /malformed|not a database/.test(message) ? ' Move it away to start a new ledger.' : '';
  return new HeadroomError('store', message + hint, { cause: error });
}
