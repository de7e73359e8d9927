import type { IncomingMessage, ServerResponse } from 'node:http';
import { HeadroomError } from '../../../core/errors.ts';
import { METRICS_CONTENT_TYPE } from '../../service/routes/stats.ts';
import type { Tenant } from './tenant.ts';

/** Responds with the metrics of all `tenants`. Rejects any path other than `/metrics`. */
export async function serveMonitorRequest(
  { url }: IncomingMessage,
  response: ServerResponse,
  tenants: Tenant[],
): Promise<void> {
  if (url?.split('?')[0] !== '/metrics')
    throw new HeadroomError('forbidden', 'A monitor token can only access /metrics.');
  const expositions = [];
  // Sequential, so that a scrape does not delay ledger writes.
  for (const { tenantContext } of tenants)
    expositions.push(await tenantContext.ledger.callWorker('metrics', undefined));
  response.writeHead(200, { 'content-type': METRICS_CONTENT_TYPE }).end(mergeExpositions(expositions));
}

/** The Prometheus text format requires all samples of a metric under one pair of HELP and TYPE lines. */
function mergeExpositions(expositions: string[]): string {
  const linesByMetric = new Map<string, string[]>();
  for (const block of expositions.flatMap((exposition) => exposition.split(/^(?=# HELP )/m))) {
    const [help = '', type = '', ...samples] = block.trim().split('\n');
    linesByMetric.set(help, [...(linesByMetric.get(help) ?? [help, type]), ...samples]);
  }
  return `${[...linesByMetric.values()].flat().join('\n')}\n`;
}
