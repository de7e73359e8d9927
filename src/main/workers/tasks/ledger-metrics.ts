import type { RequestRecord } from '../../../core/ledger/record/ledger-update.ts';
import { buildCacheReport } from '../../../core/ledger/reports/cache.ts';
import { loadCategoryTotals, type ReportContext } from '../../../core/ledger/reports/context.ts';
import { buildSavingsReport } from '../../../core/ledger/reports/savings.ts';
import { sumPromptTokens } from '../../../core/wire/token-usage.ts';

/** Samples are buffered until the first scrape, so that prom-client loads only if metrics are used. */
const MAX_BUFFERED_SAMPLES = 2000;

interface RequestSample {
  billing: string;
  status: string;
  addedMs: number;
  promptTokens?: number;
}

/** Totals come from the ledger and survive a restart. Histograms start empty. Every label has a bounded set of values. */
export class PrometheusMetrics {
  readonly #bufferedSamples: RequestSample[] = [];
  readonly #labels: object;
  #histograms?: Awaited<ReturnType<typeof createHistograms>>;

  constructor(tenant?: string) {
    this.#labels = tenant ? { tenant } : {};
  }

  observe({ purpose, plan, status, addedMs, usage }: RequestRecord): void {
    if (purpose !== 'model') return;
    const billing = plan ? 'subscription' : 'key';
    const sample = {
      billing,
      status: `${Math.floor(status / 100)}xx`,
      addedMs,
      promptTokens: usage && sumPromptTokens(usage),
    };
    if (this.#histograms) this.#histograms.observe(sample);
    else if (this.#bufferedSamples.push(sample) > MAX_BUFFERED_SAMPLES) this.#bufferedSamples.shift();
  }

  async render(context: ReportContext): Promise<string> {
    this.#histograms ??= await createHistograms(this.#labels);
    for (const sample of this.#bufferedSamples.splice(0)) this.#histograms.observe(sample);
    return `${await renderTotals(context, this.#labels)}\n${await this.#histograms.registry.metrics()}`;
  }
}

async function createHistograms(labels: object) {
  const { Histogram, Registry, exponentialBuckets } = await import('prom-client');
  const registry = new Registry();
  registry.setDefaultLabels(labels);
  const createHistogram = (name: string, help: string, buckets: number[]) =>
    new Histogram({ name, help, buckets, labelNames: ['billing', 'status'], registers: [registry] });
  const latencyHistogram = createHistogram(
    'headroom_overhead_ms',
    'Delay added to a request.',
    exponentialBuckets(0.25, 2, 14),
  );
  const promptSizeHistogram = createHistogram(
    'headroom_prompt_tokens',
    'Size of a prompt as billed.',
    exponentialBuckets(1000, 2, 11),
  );
  function observeSample({ addedMs, promptTokens, ...labels }: RequestSample): void {
    latencyHistogram.observe(labels, addedMs);
    if (promptTokens !== undefined) promptSizeHistogram.observe(labels, promptTokens);
  }
  return { registry, observe: observeSample };
}

async function renderTotals(context: ReportContext, labels: object): Promise<string> {
  const { Counter, Gauge, Registry } = await import('prom-client');
  const { totals, traffic, skipped } = await buildSavingsReport(context, 'all');
  const { totals: cache, missesByCause } = await buildCacheReport(context, 'all');
  const cacheWriteTokens = cache.writtenShort + cache.writtenLong;
  const inputTokens = cache.read + cacheWriteTokens + cache.uncached;
  const registry = new Registry();
  registry.setDefaultLabels(labels);
  const createMetricOptions = (name: string, help: string) => ({
    name: `headroom_${name}`,
    help,
    registers: [registry],
  });

  const counters: [string, string, number][] = [
    ['requests', 'Requests to a model.', totals.requests],
    ['requests_failed', 'Requests answered with an error.', traffic.failed],
    ['requests_rejected', 'Changed requests answered with a 4xx.', traffic.rejected],
    ['requests_relayed', 'Token counts and pass-through routes.', traffic.relayed],
    ['tokens_input', 'Input tokens billed, cached or not.', inputTokens],
    ['tokens_output', 'Output tokens billed.', totals.tokens.spent - inputTokens],
    ['tokens_saved', "Estimated tokens saved, before Headroom's own costs.", Math.max(0, totals.tokens.saved)],
    ['cache_read_tokens', 'Tokens read from the cache.', cache.read],
    ['cache_write_tokens', 'Tokens written to the cache.', cacheWriteTokens],
    ['retrievals', 'Texts that an agent retrieved.', totals.retrievals],
  ];
  for (const [name, help, value] of counters) new Counter(createMetricOptions(`${name}_total`, help)).inc(value);

  const skipCounter = new Counter({
    ...createMetricOptions('results_skipped_total', 'Results sent unchanged.'),
    labelNames: ['reason'],
  });
  for (const { reason, results } of skipped) skipCounter.inc({ reason }, results);
  const rejectionCounter = new Counter({
    ...createMetricOptions('verifier_rejections_total', 'Compressed results that failed verification.'),
    labelNames: ['check'],
  });
  const getCategoryTotals = await loadCategoryTotals(context, 'all');
  for (const { name, count } of getCategoryTotals('verifierRejections')) rejectionCounter.inc({ check: name }, count);
  const missCounter = new Counter({
    ...createMetricOptions('cache_miss_attribution_total', 'Cache misses.'),
    labelNames: ['cause'],
  });
  for (const { cause, misses } of missesByCause) missCounter.inc({ cause }, misses);

  new Gauge(createMetricOptions('net_saved_tokens', "Estimated tokens saved, net of Headroom's own costs.")).set(
    totals.tokens.net,
  );
  if (totals.usd)
    new Gauge(createMetricOptions('net_saved_usd', "Estimated dollars saved, net of Headroom's own costs.")).set(
      totals.usd.net,
    );
  return registry.metrics();
}
