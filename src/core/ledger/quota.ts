import type { JsonObject } from '../util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../util/time.ts';
import type { QuotaWindow } from './report-types.ts';

/** One subscription window as reported by a response. Stored as JSON, so the property names must not change. */
export interface QuotaSnapshot
  extends Pick<QuotaWindow, 'provider' | 'account' | 'name' | 'resetsAt' | 'lengthMs' | 'seenAt'> {
  used: number;
  /** The traffic through Headroom in this window: its part of `used`, its cost and its net savings. */
  proxied?: { used: number; spent: number; net: number };
}

/** Identifies a window. Stored as the row's key. */
export const getQuotaKey = ({ provider, name, account }: QuotaSnapshot): string =>
  [provider, name, account].filter(Boolean).join(' ');

type ReportedWindow = Omit<QuotaSnapshot, 'seenAt'>;

const UNLIMITED = -1;
const UNIT_MS: Record<string, number> = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS };

/** Each pattern matches the header that reports a window's utilization. */
const HEADER_PARSERS: [
  RegExp,
  (match: string[], headers: JsonObject, timestamp: number) => ReportedWindow | undefined,
][] = [
  [
    /^(anthropic-ratelimit-unified-(\w+))-utilization$/,
    ([, prefix, name = ''], headers) => {
      const [, count, unit = ''] = /^(\d+)([dhm])/.exec(name) ?? [];
      return {
        provider: 'claude',
        name,
        used: parseNumber(headers[`${prefix}-utilization`]),
        resetsAt: parseResetTime(headers[`${prefix}-reset`]),
        lengthMs: Number(count) * (UNIT_MS[unit] ?? 0) || null,
      };
    },
  ],
  [
    /^(x-(codex[\w-]*)-(primary|secondary))-used-percent$/,
    ([, prefix, limit = '', slot = ''], headers, timestamp) =>
      parseCodexWindow(limit, slot, (field) => headers[`${prefix}-${field.replaceAll('_', '-')}`], timestamp),
  ],
  [
    /^x-(?:quota-snapshot|usage-ratelimit)-(\w+)$/,
    ([header = '', name = ''], headers) => {
      const { ent, rem, rst } = Object.fromEntries(new URLSearchParams(toStringOrEmpty(headers[header])));
      return parseCopilotWindow(name, ent, rem, rst);
    },
  ],
];

export function parseQuotaHeaders(headers: JsonObject, timestamp: number): QuotaSnapshot[] {
  const windows = Object.keys(headers).flatMap((header) =>
    HEADER_PARSERS.flatMap(([pattern, parseWindow]) => {
      const match = pattern.exec(header);
      return match ? parseWindow(match, headers, timestamp) : [];
    }),
  );
  return toQuotaSnapshots(windows, timestamp);
}

/**
 * Parses Codex's `codex.rate_limits` event, a WebSocket error's headers, Copilot's quota snapshots and Gemini's
 * `retrieveUserQuota` response.
 */
export function parseQuotaPayload(payload: unknown, timestamp: number): QuotaSnapshot[] {
  const { rate_limits, metered_limit_name, limit_name, buckets, headers, copilot_quota_snapshots } = toObject(payload);
  // Spelled as in the headers, so that both sources update one window.
  const limit =
    toStringOrEmpty(metered_limit_name ?? limit_name)
      .trim()
      .toLowerCase()
      .replaceAll('_', '-') || 'codex';
  const codex = ['primary', 'secondary'].map((slot) =>
    parseCodexWindow(limit, slot, (field) => toObject(toObject(rate_limits)[slot])[field], timestamp),
  );
  const gemini = toObjectArray(buckets).map(
    ({ modelId, remainingFraction, resetTime }): ReportedWindow => ({
      provider: 'gemini',
      name: toStringOrEmpty(modelId) || 'all models',
      used: 1 - parseNumber(remainingFraction),
      resetsAt: parseResetTime(resetTime),
      lengthMs: null,
    }),
  );
  const copilot = Object.entries(toObject(copilot_quota_snapshots)).map(([name, snapshot]) => {
    const { entitlement, percent_remaining, reset_date } = toObject(snapshot);
    return parseCopilotWindow(name, entitlement, percent_remaining, reset_date);
  });
  return [
    ...toQuotaSnapshots([...codex, ...gemini, ...copilot], timestamp),
    ...parseQuotaHeaders(toObject(headers), timestamp),
  ];
}

/** The window is named by its length, because the meaning of "primary" differs by plan. */
function parseCodexWindow(
  limit: string,
  slot: string,
  getField: (name: string) => unknown,
  timestamp: number,
): ReportedWindow | undefined {
  const used = parseNumber(getField('used_percent')) / 100;
  const lengthMs = parseNumber(getField('window_minutes')) * MINUTE_MS || null;
  const resetsAt =
    parseResetTime(getField('reset_at')) ?? (timestamp + parseNumber(getField('reset_after_seconds')) * 1000 || null);
  if (!used && !lengthMs) return undefined;
  const length = (lengthMs && formatWindowLength(lengthMs)) || slot;
  return { provider: 'codex', name: limit === 'codex' ? length : `${length} ${limit}`, used, resetsAt, lengthMs };
}

/** Formats `ms` in the largest unit that divides it: "5h", "7d". */
function formatWindowLength(ms: number): string | undefined {
  const [unit, size] = Object.entries(UNIT_MS).find(([, size]) => ms % size === 0) ?? [];
  return size === undefined ? undefined : `${ms / size}${unit}`;
}

function parseCopilotWindow(
  name: string,
  entitlement: unknown,
  percentRemaining: unknown,
  reset: unknown,
): ReportedWindow | undefined {
  if (parseNumber(entitlement) === UNLIMITED) return undefined;
  const lengthMs = name === 'weekly' ? 7 * DAY_MS : null;
  return {
    provider: 'copilot',
    name,
    used: 1 - parseNumber(percentRemaining) / 100,
    resetsAt: parseResetTime(reset),
    lengthMs,
  };
}

const toQuotaSnapshots = (windows: (ReportedWindow | undefined)[], seenAt: number): QuotaSnapshot[] =>
  windows.flatMap((window) =>
    window && Number.isFinite(window.used) && window.used >= 0 ? { ...window, seenAt } : [],
  );

/** Returns `NaN`, not 0, for a missing or blank `value`. */
const parseNumber = (value: unknown): number =>
  typeof value === 'number' ? value : Number(toStringOrEmpty(value).trim() || NaN);

/** Parses epoch seconds or a date string into epoch milliseconds. */
function parseResetTime(value: unknown): number | null {
  const seconds = parseNumber(value);
  return (Number.isNaN(seconds) ? Date.parse(toStringOrEmpty(value)) : seconds * 1000) || null;
}
