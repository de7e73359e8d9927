import { loadTokenCounter } from '../../src/core/tokens/count.ts';
import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { buildRequestBody } from '../data/traffic.ts';
import { generateWorkloadVariants, WORKLOADS, type Workload } from '../data/workloads.ts';
import { compressWithBundle } from '../harness/bundle.ts';
import { postBody } from '../harness/http-client.ts';
import { createProxySuite, PYTHON_HEADROOM_LABEL } from '../harness/proxy-process.ts';
import { type BenchmarkRow, formatNumber } from '../harness/report.ts';

const { anthropic } = REQUEST_FORMATS;

/** Returns the text that the model receives for a workload's `text`. */
type WorkloadCompressor = (text: string, workload: Workload) => Promise<string>;

/** Measures the o200k_base tokens that the provider receives for each advertised workload. */
export const runExamplesSuite = createProxySuite(async function* ({ provider, proxy, pythonProxy }) {
  const createProxyCompressor =
    (url: string): WorkloadCompressor =>
    async (result, { call, query }) => {
      await postBody(url + anthropic.path, buildRequestBody(anthropic, [{ ...call, result }], query));
      const [content] = anthropic.results(JSON.parse(provider.getLastRequestBody()));
      return typeof content === 'string' ? content : content[0].text;
    };
  for (const [name, workload] of Object.entries(WORKLOADS)) {
    yield await measureWorkload(
      `${name} (claimed: ${workload.claimedPercent}%)`,
      workload,
      createProxyCompressor(proxy.url),
    );
    yield await measureWorkload('  at the aggressive level', workload, compressAggressively);
    if (pythonProxy)
      yield await measureWorkload(PYTHON_HEADROOM_LABEL, workload, createProxyCompressor(pythonProxy.url));
  }
});

const compressAggressively: WorkloadCompressor = async (text, { call, query }) => {
  const output = await compressWithBundle(text, { call, query, level: 'aggressive' });
  return 'text' in output ? output.text : text;
};

async function measureWorkload(
  name: string,
  workload: Workload,
  compressText: WorkloadCompressor,
): Promise<BenchmarkRow> {
  const [countTokens, variants] = [await loadTokenCounter(), generateWorkloadVariants(workload)];
  let [tokensBefore, tokensAfter, retainedFactCount] = [0, 0, 0];
  for (const text of variants) {
    const compressedText = await compressText(text, workload);
    tokensBefore += countTokens(text);
    tokensAfter += countTokens(compressedText);
    retainedFactCount += workload.expectedFacts.filter((fact) => compressedText.includes(fact)).length;
  }
  const tokens = [tokensBefore, tokensAfter].map((total) => Math.round(total / variants.length)).join(' → ');
  const facts = `${retainedFactCount} of ${workload.expectedFacts.length * variants.length}`;
  return {
    name,
    note: `${tokens} tokens, saves ${formatNumber(100 - (100 * tokensAfter) / tokensBefore)}%, facts ${facts}`,
  };
}
