import type { TelemetryCategory } from '../settings/telemetry-categories.ts';

/** The whole body of one beacon. It covers the time since the last one, and holds no identifier. */
export interface TelemetryPayload {
  schema: 1;
  traffic?: { requests: number; failed: number };
  compression?: { results: number; shortened: Record<string, number>; savedShare: number | null };
  cache?: { hitRate: number | null };
  models?: Record<string, number>;
  system?: { os: string };
}

export interface TelemetryLogEntry {
  /** In epoch milliseconds. */
  at: number;
  endpoint: string;
  payload: TelemetryPayload;
  /** Why the request failed. The collector may still have received the payload. */
  error?: string;
}

export interface TelemetryReport {
  /** The Headroom project runs no collector, so without an endpoint nothing is sent. */
  state: 'off' | 'forced-off' | 'no-endpoint' | 'on';
  /** The user's setting. */
  enabled: boolean;
  /** Causes that disable telemetry regardless of `enabled`: "DO_NOT_TRACK=1", "offline mode". */
  forcedOffBy: string[];
  endpoint: string | null;
  categories: Record<TelemetryCategory, boolean>;
  /** Exactly what would be sent now. Nothing is counted while it is off. */
  preview: TelemetryPayload;
  /** The latest fifty, newest first. */
  log: TelemetryLogEntry[];
}

export interface TelemetryChange {
  enabled?: boolean;
  /** `null` removes it. */
  endpoint?: string | null;
  categories?: Partial<Record<TelemetryCategory, boolean>>;
}
