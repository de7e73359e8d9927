import { basename } from 'node:path';
import { formatLocalDate } from '../../../../core/util/format.ts';
import type { Installation } from '../../../agents/headroom-installation.ts';
import { SELF_IDENTIFYING_AGENT_IDS } from '../../../agents/profiles/index.ts';
import { createServiceQuery } from '../../../client/query.ts';
import { createTextStyler } from '../../../reports/color.ts';
import { formatWrapSummary } from '../../../reports/wrap-summary.ts';

/** How long the exit may wait for the ledger. */
const SUMMARY_TIMEOUT_MS = 5000;

/**
 * Reads the ledger in the background, and returns a function that prints what the launch of `agentId` has added to it.
 * That function prints nothing if the service is unavailable, and never rejects.
 */
export function startLaunchSummary({ paths, cwd, url }: Installation, agentId: string): () => Promise<void> {
  const filter = {
    project: basename(cwd),
    agent: SELF_IDENTIFYING_AGENT_IDS.includes(agentId) ? agentId : undefined,
    since: formatLocalDate(Date.now()),
    limit: 1,
  };
  const timeout = new AbortController();
  async function fetchReports() {
    const query = await createServiceQuery(paths, timeout.signal);
    return query ? Promise.all([query('GET /control/conversations', filter), query('GET /control/status')]) : [];
  }
  const initialReports = fetchReports().catch(() => []);
  return async () => {
    setTimeout(() => timeout.abort(), SUMMARY_TIMEOUT_MS).unref();
    const [[before], [after, status]] = await Promise.all([initialReports, fetchReports().catch(() => [])]);
    if (!before || !after || !status) return;
    const summary = formatWrapSummary(
      { before, after, status, serviceUrl: url },
      createTextStyler(process.stderr.isTTY),
    );
    // Standard output belongs to the agent, whose result a script may be reading.
    if (summary) process.stderr.write(`${summary}\n`);
  };
}
