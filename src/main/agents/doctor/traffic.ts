import { getErrorMessage } from '../../../core/errors.ts';
import type { CacheReport } from '../../../core/ledger/report-types.ts';
import { type AgentActivity, buildAgentActivity } from '../../../core/ledger/reports/agent-activity.ts';
import { buildCacheReport } from '../../../core/ledger/reports/cache.ts';
import { buildSavingsReport } from '../../../core/ledger/reports/savings.ts';
import { formatPlainCount } from '../../../core/util/format.ts';
import { queryLedger } from '../../ledger.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import type { Settings } from '../../settings/schema.ts';
import { diagnoseResponseStatus } from '../diagnosis.ts';
import {
  createFailure,
  createFindings,
  createWarning,
  type DiagnosticFinding,
  type DiagnosticIssue,
} from './finding.ts';

const PERIOD = '7d';
/** An agent with a stable prefix has a cache hit rate of about 0.9. */
const MIN_HEALTHY_HIT_RATE = 0.5;
const MIN_SAMPLE_REQUEST_COUNT = 20;

interface TrafficDiagnostics {
  findings: DiagnosticFinding[];
  activity: AgentActivity;
}

export function checkTraffic(paths: DataPaths, { prices }: Settings): Promise<TrafficDiagnostics> {
  return queryLedger(paths, prices, async (reportContext) => {
    const { totals, traffic } = await buildSavingsReport(reportContext, PERIOD);
    const summary =
      totals.requests > 0
        ? `${formatPlainCount(totals.requests, 'request')} in the past week.`
        : 'no traffic in the past week.';
    const rejectedWarning = createWarning(
      `the provider rejected ${traffic.rejected} of the requests that Headroom changed in the past week.`,
      'See them under Requests in `headroom dashboard`. `headroom config set paused true` stops new changes.',
    );
    const activity = await buildAgentActivity(reportContext);
    const failure = diagnoseResponseStatus(activity.outcomes[0]?.status ?? 0);
    const failedWarning = failure && createWarning(failure.cause, failure.repair.instruction);
    const findings = [
      ...createFindings('Traffic', summary, traffic.rejected > 0 && rejectedWarning, failedWarning),
      ...(totals.requests > 0 ? checkCache(await buildCacheReport(reportContext, PERIOD), totals.requests) : []),
    ];
    return { findings, activity };
  }).catch((error) => ({
    findings: createFindings(
      'Ledger',
      '',
      createFailure(getErrorMessage(error), 'Make the file readable, or move it away.'),
    ),
    activity: { lastRequestAt: {}, outcomes: [] },
  }));
}

function checkCache({ hitRate, missesByCause, breakers }: CacheReport, requestCount: number): DiagnosticFinding[] {
  const headroomMissCount = missesByCause.find(({ cause }) => cause === 'headroom')?.misses ?? 0;
  const hitRateSummary =
    hitRate === null ? 'the provider reports no cache.' : `${Math.round(hitRate * 100)}% of input was read from it.`;
  return createFindings(
    'Cache',
    hitRateSummary,
    headroomMissCount > 0 &&
      createWarning(
        `Headroom caused ${headroomMissCount} of the past week's misses.`,
        'Keep the store between runs, and report the rest.',
      ),
    ...breakers.map(createCacheBreakerIssue),
    requestCount >= MIN_SAMPLE_REQUEST_COUNT &&
      (hitRate ?? 1) < MIN_HEALTHY_HIT_RATE &&
      createWarning(
        `only ${hitRateSummary}`,
        'Savings → Prompt cache in `headroom dashboard` gives the cause of each miss.',
      ),
  );
}

/** A single occurrence is normal (the date changes, or a tool is loaded), so it is reported as `ok`. */
function createCacheBreakerIssue(breaker: CacheReport['breakers'][number]): DiagnosticIssue {
  const { what: changedValue, fix, requests: requestCount, tokens: tokenCount, usd } = breaker;
  const cost = `${formatPlainCount(tokenCount, 'token')} sent again${usd === null ? '' : `, $${usd.toFixed(2)} extra`}`;
  const message = `${changedValue} changed in ${formatPlainCount(requestCount, 'request')} of the past week: ${cost}.`;
  return { ...createWarning(message, fix), level: requestCount > 1 ? 'warning' : 'ok' };
}
