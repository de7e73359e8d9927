import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { isInstalled, pythonExecutable } from '../../scripts/python-peers.mjs';
import { expectRetrieval, startMockModel } from '../core/library/mock-model.ts';
import { generateServiceLog } from '../support/conversations.ts';
import { readDocExamples } from '../support/doc-examples.ts';
import { createTempDirectory, startProxy } from '../support/service.ts';

const recipes = readDocExamples('library.md', 'python').flatMap(({ heading, code }) => [
  { name: `${heading}, streaming`, code },
  {
    name: heading,
    code: code.replace(/, stream(ing)?=True/, '').replace('litellm.stream_chunk_builder(list(chunks))', 'chunks'),
  },
]);

it.skipIf(!isInstalled && !process.env.CI).each(recipes)(
  'the recipe for $name retrieves through the service',
  async ({ name, code }) => {
    expect(isInstalled, 'Run: node scripts/python-peers.mjs').toBe(true);
    const model = await startMockModel();
    const proxy = await startProxy({ provider: model });
    const env = {
      HOME: createTempDirectory(),
      HEADROOM_URL: proxy.url,
      OPENAI_API_KEY: 'fake-key',
      // LiteLLM would otherwise download its price list.
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    };
    const child = spawn(pythonExecutable, ['-'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    child.stdin.end(`def read_logs():\n    return ${JSON.stringify(generateServiceLog())}\n${code}`);
    expectRetrieval(model, await text(child.stdout));
    expect(Boolean(model.received[0].json.stream)).toBe(name.endsWith('streaming'));
  },
);
