import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { tryParseJson } from '../../core/util/json.ts';
import type { TelemetryLogEntry, TelemetryReport } from '../api/telemetry.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { readFileIfExists, writeFileAtomically } from '../platform/files.ts';
import type { SettingsFile } from '../settings/index.ts';
import { resolveTelemetryConsent, type TelemetryConsent } from './consent.ts';
import { type CountedExchange, TelemetryCounters } from './counters.ts';

/** Posts `json` to `url` once. Resolves with an error message, or `undefined` on success. */
type PostJson = (url: string, request: { json: string; signal: AbortSignal }) => Promise<string | undefined>;

const MAX_LOG_ENTRIES = 50;

/** Counts traffic while the user consents, and posts the counts to the user's collector. */
export class TelemetryBeacon {
  readonly #logFile: string;
  #consent: TelemetryConsent;
  #counters = new TelemetryCounters();
  #sendController = new AbortController();

  constructor(paths: DataPaths, settings: SettingsFile) {
    this.#logFile = paths.telemetryLog;
    this.#consent = resolveTelemetryConsent(settings.current, process.env);
    settings.onChange((current) => {
      const consent = resolveTelemetryConsent(current, process.env);
      if (!isDeepStrictEqual(consent, this.#consent)) this.discardPending();
      this.#consent = consent;
    });
  }

  recordExchange(exchange: CountedExchange): void {
    const { state } = this.#consent;
    if (exchange.wire && (state === 'on' || state === 'no-endpoint')) this.#counters.add(exchange);
  }

  /** Discards unsent counts and aborts a request in flight. Both were collected under the previous consent. */
  discardPending(): void {
    this.#counters = new TelemetryCounters();
    this.#sendController.abort();
    this.#sendController = new AbortController();
  }

  /** Sends the counts once with `postJson`. They are not retried. Returns `undefined` if there is nothing to send. */
  async send(postJson: PostJson): Promise<TelemetryLogEntry | undefined> {
    const { state, endpoint, categories } = this.#consent;
    const counters = this.#counters;
    if (state !== 'on' || !endpoint || counters.requestCount === 0 || !Object.values(categories).includes(true))
      return undefined;
    this.#counters = new TelemetryCounters();
    const { signal } = this.#sendController;
    const payload = await counters.buildPayload(categories);
    if (signal.aborted) return undefined;
    const timestamp = Date.now();
    const error = await postJson(endpoint, { json: JSON.stringify(payload), signal });
    const logEntry: TelemetryLogEntry = { at: timestamp, endpoint, payload, error };
    writeFileAtomically(this.#logFile, JSON.stringify([logEntry, ...this.#readLog()].slice(0, MAX_LOG_ENTRIES)));
    return logEntry;
  }

  async buildReport(): Promise<TelemetryReport> {
    return {
      ...this.#consent,
      preview: await this.#counters.buildPayload(this.#consent.categories),
      log: this.#readLog(),
    };
  }

  clearLog(): void {
    rmSync(this.#logFile, { force: true });
  }

  #readLog(): TelemetryLogEntry[] {
    const log = tryParseJson(readFileIfExists(this.#logFile) ?? '');
    return Array.isArray(log) ? log : [];
  }
}
