import type { PriceTable } from '../prices.ts';
import type { RequestListReport, RequestReport, RequestSummary } from '../report-types.ts';
import type { RequestFilter, StoredRequest } from '../types.ts';
import type { ReportContext } from './context.ts';
import { computeRequestTotals } from './savings-totals.ts';

export async function buildRequestListReport(
  { ledger, prices }: ReportContext,
  filter: RequestFilter,
): Promise<RequestListReport> {
  const rows = await ledger.listRequests({ ...filter, limit: filter.limit + 1 });
  const resultsById = await ledger.listNewResults(rows.map(({ id }) => id));
  const requests = rows
    .slice(0, filter.limit)
    .map((request) => ({ ...summarizeRequest(request, prices), results: resultsById.get(request.id) ?? [] }));
  return { requests, next: rows.length > filter.limit ? (requests.at(-1)?.id ?? null) : null };
}

export async function buildRequestReport(
  { ledger, prices }: ReportContext,
  id: number,
): Promise<RequestReport | undefined> {
  const [request] = await ledger.listRequests({ before: id + 1, limit: 1 });
  return request?.id === id
    ? { ...summarizeRequest(request, prices), results: await ledger.listResults(request) }
    : undefined;
}

function summarizeRequest(request: StoredRequest, prices: PriceTable): RequestSummary {
  const { postings, tariff, plan, usage = null, miss, purpose, replayed, extras, ...metadata } = request;
  const { tokens, usd, shortened, retrievals } = computeRequestTotals(request, prices);
  const billing = plan ? 'subscription' : 'key';
  return {
    ...metadata,
    role: request.role ?? 'main',
    isPing: Boolean(extras?.isPing),
    droppedReasoning: postings.find(({ account }) => account === 'droppedReasoning')?.count ?? 0,
    billing,
    usage,
    miss: miss?.cause ?? null,
    tokens,
    usd,
    shortened,
    retrievals,
  };
}
