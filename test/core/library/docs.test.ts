import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { generateParagraphs } from '../../support/articles.ts';
import { createLogStep, generateServiceLog } from '../../support/conversations.ts';
import { readDocExamples } from '../../support/doc-examples.ts';
import { createTempDirectory, startProxy } from '../../support/service.ts';
import { buildMessages } from './message-builders.ts';
import { OMITTED_LINE, QUESTION, startMockModel } from './mock-model.ts';

const FACT = 'Agnes Thorne built the mill.';

/** Expected output by heading. All other examples print `OMITTED_LINE`. */
const EXPECTED_OUTPUT = {
  Hooks: [/Saved [1-9]\d+ tokens for gpt-5.4/],
  'The rolling window': [/over the budget of 100/],
  'LangChain.js': [OMITTED_LINE, new RegExp(`${FACT}.*headroom_retrieve`, 's')],
  'Cache alignment': [/A time on line 2 of the system prompt costs \d+ tokens/],
};

const examples = ['library.md', 'moving.md'].flatMap((page) => readDocExamples(page, 'js'));

it.each(examples)('the example under $heading runs on the built package', async (example) => {
  const model = await startMockModel();
  const proxy = await startProxy({ provider: model });
  const globals = {
    history: buildMessages('chat', [QUESTION, createLogStep(0)]),
    log: generateServiceLog(),
    article: generateParagraphs(60, FACT).join('\n\n'),
    databasePath: join(createTempDirectory(), 'store.db'),
  };
  const env = {
    OPENAI_BASE_URL: `${model.url}/v1`,
    ANTHROPIC_BASE_URL: model.url,
    GOOGLE_GEMINI_BASE_URL: model.url,
    HEADROOM_BASE_URL: proxy.url,
    ...Object.fromEntries(['OPENAI', 'ANTHROPIC', 'GEMINI'].map((name) => [`${name}_API_KEY`, 'fake-key'])),
  };
  const child = spawn(process.execPath, ['--input-type=module'], { env });
  child.stdin.end(
    `Object.assign(globalThis, ${JSON.stringify(globals)}, { readLogs: async () => log });\n${example.code}`,
  );
  const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr)]);
  expect(errors).not.toContain('Error');
  const exampleIndex = examples.filter(({ heading }) => heading === example.heading).indexOf(example);
  expect(output).toMatch(EXPECTED_OUTPUT[example.heading]?.[exampleIndex] ?? OMITTED_LINE);
});
