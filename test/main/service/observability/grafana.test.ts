import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createLogStep, sendSteps } from '../../../support/conversations.ts';
import { startMockProvider } from '../../../support/provider.ts';
import { createJsonResponder } from '../../../support/proxy.ts';
import { startTeam } from '../../team/support.ts';

const { panels, templating } = JSON.parse(readFileSync('resources/grafana/headroom.json', 'utf8'));
const queries = [...panels.flatMap(({ targets }) => targets.map(({ expr }) => expr)), templating.list[1].query];

it('queries only metrics and labels that a gateway serves', async () => {
  const usage = { input_tokens: 10, cache_creation_input_tokens: 9000, output_tokens: 10 };
  const { ada } = await startTeam({
    provider: await startMockProvider(createJsonResponder({ type: 'message', usage })),
  });
  const steps = [createLogStep(1), { name: 'Bash', input: { command: 'true' }, result: 'done' }];
  for (const stepCount of [1, 2]) await sendSteps(ada, steps.slice(0, stepCount));
  const scrapeMetrics = async () => (await ada.send('/metrics')).text();
  await expect.poll(scrapeMetrics, { timeout: 15_000 }).toContain('headroom_requests_total{tenant="ada"} 2');
  const samples = [...(await scrapeMetrics()).matchAll(/^(\w+)\{(.*)\} /gm)];
  const labelsByMetric = new Map(samples.map(([, name, labels]) => [name, labels.match(/\w+(?==)/g)]));

  expect(queries.length).toBeGreaterThan(10);
  for (const query of queries) {
    const labels = [...query.matchAll(/by \(([^)]*)\)|\{(\w+)=/g)].flatMap(
      ([, groupLabels, selectorLabel]) => groupLabels?.split(', ') ?? selectorLabel,
    );
    for (const name of query.match(/headroom_\w+/g))
      expect(labelsByMetric.get(name), query).toEqual(expect.arrayContaining([...new Set(labels)]));
  }
});
