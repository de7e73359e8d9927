import type { DataPaths } from '../../platform/data-paths.ts';
import type { SettingsFile } from '../../settings/index.ts';
import { getTracesEndpoint } from '../../settings/schema.ts';
import type { Exchange, TenantContext } from '../context.ts';
import { JsonLog } from './json-log.ts';
import { getRequestMetadata } from './request-metadata.ts';
import type { TraceExporter } from './trace-exporter.ts';

/** Writes each exchange to the JSON log and the trace exporter, if the settings enable them. Always logs verifier rejections and dropped reasoning. */
export class ExchangeObserver {
  readonly log: JsonLog;
  readonly #settings: SettingsFile;
  #exporter?: Promise<TraceExporter>;

  constructor(paths: DataPaths, settings: SettingsFile) {
    this.log = new JsonLog(paths, settings);
    this.#settings = settings;
  }

  handleExchange(exchange: Exchange, { paths, healthIssues }: Pick<TenantContext, 'paths' | 'healthIssues'>): void {
    for (const { record, isNew } of exchange.outcomes) {
      if (isNew && record.rejectedCheck)
        this.log.write('warn', 'verifier-rejection', { tenant: paths.tenant, check: record.rejectedCheck });
    }
    if (exchange.droppedReasoningCount) {
      const changed = exchange.outcomes.some(({ record }) => record.text !== undefined);
      this.log.write('warn', 'reasoning-dropped', {
        tenant: paths.tenant,
        count: exchange.droppedReasoningCount,
        changed,
      });
    }
    const { current } = this.#settings;
    const isTraced = exchange.wire && getTracesEndpoint(current);
    if (!isTraced && !current.log.requests) return;
    const metadata = getRequestMetadata(exchange, paths.tenant);
    if (current.log.requests) this.log.write('info', 'request', metadata);
    if (!isTraced) return;
    this.#exporter ??= import('./trace-exporter.ts').then(
      ({ TraceExporter }) => new TraceExporter(this.#settings, process.env),
    );
    const reportError = (error: unknown): void => healthIssues.report('trace-export-failed', error);
    this.#exporter.then((exporter) => exporter.add(exchange, metadata, reportError)).catch(reportError);
  }

  async close(): Promise<void> {
    await (await this.#exporter)?.close();
  }
}
