import { expect, it } from 'vitest';
import { generateParagraphs } from '../support/articles.ts';
import { runHeadroom, spawnProxy } from '../support/cli.ts';
import { REQUEST_FORMATS } from '../support/conversations.ts';
import { startMockProvider } from '../support/provider.ts';
import { createTempDataPaths } from '../support/service.ts';

/** Has no word in common with `question`. */
const fact = 'A physician cured sick children with herbal medicine.';
const question = 'Which doctor healed ill kids near the quay or the ferry?';
const input = generateParagraphs(70, fact).join('\n\n');
const removeLocations = (text) => text.replace(/the northern quay|a ferry/g, 'the wall');
const article = `The ferry lands near the quay.\n\n${removeLocations(input)}`;

it('the embedding model retains an answer that BM25 omits, in the CLI and in the proxy', async () => {
  const home = createTempDataPaths();
  const compressArticle = () => runHeadroom(home, ['compress', '-q', question], { input: article }).stdout;
  expect(compressArticle()).not.toContain(fact);

  const { status, stderr } = runHeadroom(home, ['models', 'install'], {
    env: { ...process.env, HEADROOM_HOME: home.directory },
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(compressArticle()).toContain(fact);

  // Uses the built CLI, because the embedding subprocess is resolved relative to the bundle.
  const provider = await startMockProvider();
  const { url } = await spawnProxy(home, ['--upstream', provider.url]);
  const { path, request, results } = REQUEST_FORMATS.anthropic;
  const step = { name: 'mcp__wiki__get_page', input: {}, result: article };
  const body = JSON.stringify(request([step], { question }));
  await fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  const [sent] = results(provider.received.at(-1).json);
  expect(sent).toContain(fact);
  expect(sent).toContain('sentences not shown');

  runHeadroom(home, ['models', 'remove']);
  expect(compressArticle()).not.toContain(fact);
});
