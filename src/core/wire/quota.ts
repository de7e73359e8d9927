import type { JsonObject } from '../util/json.ts';
import { toObject } from '../util/json.ts';

/** Routes without a wire format whose responses report quota. Gemini CLI polls this one. */
export const QUOTA_ROUTE = /:retrieveUserQuota$/;

/** Returns the quota report in `event`, a response or stream event, or `undefined` if it has none. */
export function extractQuotaReport(event: JsonObject): unknown {
  if (event.type === 'codex.rate_limits' || Array.isArray(event.buckets)) return event;
  const snapshots = event.copilot_quota_snapshots ?? toObject(event.response).copilot_quota_snapshots;
  return snapshots ? { copilot_quota_snapshots: snapshots } : undefined;
}
