import { appendFileSync } from 'node:fs';
import { isOperationalError } from '../../../core/errors.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { OUTPUT_LOG_LIMITS, rotateLogIfFull } from '../../platform/log-rotation.ts';
import type { SettingsFile } from '../../settings/index.ts';
import { HEALTH_ISSUE_MESSAGES, type HealthIssueCode } from '../health-issues.ts';

/** Appends one JSON object per line to `log.jsonl`. */
export class JsonLog {
  /** Also called with each line. */
  onLine?: (line: string) => void;
  readonly #paths: DataPaths;
  readonly #settings: SettingsFile;

  constructor(paths: DataPaths, settings: SettingsFile) {
    this.#paths = paths;
    this.#settings = settings;
  }

  write(level: 'info' | 'warn', event: string, fields: object = {}): void {
    const line = JSON.stringify({ time: new Date().toISOString(), level, event, ...fields });
    this.onLine?.(line);
    try {
      const { jsonLog, log: outputLog } = this.#paths;
      rotateLogIfFull(jsonLog, this.#settings.current.log, Buffer.byteLength(line) + 1);
      appendFileSync(jsonLog, `${line}\n`, { mode: 0o600 });
      // Health issues are also printed to the service's output.
      rotateLogIfFull(outputLog, OUTPUT_LOG_LIMITS);
    } catch {
      // A full disk must not fail a request, and there is no other log for this error.
    }
  }

  /** Logs the message only of an operational error. Any other message may quote request text. */
  writeIssue(code: HealthIssueCode, error: unknown, tenant?: string): void {
    const cause = error instanceof Error ? (isOperationalError(error) ? error.message : error.name) : undefined;
    this.write('warn', 'problem', { tenant, consequence: HEALTH_ISSUE_MESSAGES[code], cause });
  }
}
