import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { generateWorkloadVariants, WORKLOADS } from '../../../bench/data/workloads.ts';
import { estimateTokens } from '../../../src/core/tokens/estimate.ts';
import { compressSample } from '../../support/compress.ts';

it.each(Object.entries(WORKLOADS))('%s keeps its facts in under 30% of the tokens', async (_name, workload) => {
  const { call, query, expectedFacts } = workload;
  for (const original of generateWorkloadVariants(workload)) {
    const { text } = await compressSample(original, { call, query });
    expect(expectedFacts.filter((fact) => !text.includes(fact))).toEqual([]);
    expect(estimateTokens(text)).toBeLessThan(estimateTokens(original) * 0.3);
  }
});

it.each(Object.entries(WORKLOADS))(
  'docs/examples.md quotes the actual input and output of %s',
  async (name, workload) => {
    const sections = readFileSync('docs/examples.md', 'utf8').split(/^## /m);
    const section = sections.find((text) => text.toLowerCase().startsWith(name.toLowerCase()));
    const [before, after] = [...section.matchAll(/```text\r?\n(.*?)```/gs)].map(([, block]) => block.split(/…|\r?\n/));
    const [original] = generateWorkloadVariants(workload);
    const { text } = await compressSample(original, { call: workload.call, query: workload.query });
    expect(before.filter((piece) => !original.includes(piece))).toEqual([]);
    expect(after.filter((piece) => !text.includes(piece))).toEqual([]);
  },
);
