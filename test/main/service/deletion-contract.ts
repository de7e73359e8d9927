import { expect, it } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { createLogStep, findMarkerHash, sendConversation, sendSteps } from '../../support/conversations.ts';
import { generateSourceLines } from '../../support/file-steps.ts';

const createShellStep = (command, result) => ({ name: 'Bash', input: { command }, result });

/** The log keeps `name_SHOWN` in its compressed text. No rule can recognize `name_LABEL` as a secret. */
function createSecretLogStep(seed, name) {
  const result = createLogStep(seed).result.replace('card processor', `${name}_SHOWN`);
  return createShellStep(`kubectl logs ${name}_LABEL --token ${name}_CREDENTIAL`, result);
}

const findSecrets = (text) =>
  [...new Set(text.match(/[a-z]+_(SHOWN|LABEL|CREDENTIAL|TITLE|(?<=prompt_)title)/g))].sort();

/** Answers the first turn with `step`'s call, and a compressed result with a retrieval. */
const createRetrievingResponder =
  ({ name, input }) =>
  ({ json: { messages } }, response) => {
    const hash = findMarkerHash(JSON.stringify(messages.at(-1)));
    const retrieval = { type: 'tool_use', id: 'toolu_r', name: 'headroom_retrieve', input: { hash, query: 'ERROR' } };
    const laterBlock = hash ? retrieval : { type: 'text', text: 'Done.' };
    const content = [messages.length === 1 ? { type: 'tool_use', id: 'call_0', name, input } : laterBlock];
    const message = { type: 'message', role: 'assistant', content, stop_reason: 'end_turn', usage: {} };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
  };

/** `startService(options)` returns a `proxy`, `callControl(path, method)`, and `readStoredText()` for all stored data. */
export function defineDeletionTests(startService) {
  async function startWithSteps(steps, options) {
    const service = await startService(options);
    // A query waits until the ledger has recorded the earlier requests.
    const listSecrets = () => service.callControl('requests').then(service.readStoredText).then(findSecrets);
    return {
      ...service,
      listSecrets,
      sentTexts: await sendConversation(service.proxy, steps, { question: options?.question }),
    };
  }

  it('Delete erases one result and its label, and Purge the rest', async () => {
    const steps = [
      createSecretLogStep(1, 'first'),
      createSecretLogStep(2, 'second'),
      createShellStep('PGPASSWORD=small_CREDENTIAL psql small_LABEL', 'small_SHOWN'),
    ];
    const { callControl, listSecrets } = await startWithSteps(steps);
    expect((await callControl('originals?query=_SHOWN')).entries).toHaveLength(2);
    const otherSecrets = ['second_LABEL', 'second_SHOWN', 'small_LABEL'];
    expect(await listSecrets()).toEqual(['first_LABEL', 'first_SHOWN', ...otherSecrets]);

    expect(await callControl(`originals/${hashText(steps[0].result)}`, 'DELETE')).toEqual({ deleted: 1 });
    expect(await listSecrets()).toEqual(otherSecrets);
    expect((await callControl('requests/1')).results).toMatchObject([{ label: '(deleted)', kind: 'log' }]);

    expect(await callControl('originals', 'DELETE')).toEqual({ deleted: 1 });
    expect(await listSecrets()).toEqual([]);
    expect((await callControl('requests')).requests).toHaveLength(3);
  });

  it('a title is stored without its credentials, and Purge erases it', async () => {
    const question = 'Check prompt_TITLE with --token prompt_CREDENTIAL';
    const { callControl, listSecrets } = await startWithSteps([createLogStep(1)], { question });
    expect(await listSecrets()).toContain('prompt_TITLE');
    expect(await listSecrets()).not.toContain('prompt_CREDENTIAL');
    await callControl('originals', 'DELETE');
    expect(await listSecrets()).toEqual([]);
    expect((await callControl('conversations')).conversations).toMatchObject([{ title: '(deleted)', requests: 1 }]);
  });

  it('Delete erases the label from a back-reference, and keeps the original that contains the reference', async () => {
    const source = generateSourceLines(1).join('\n');
    const log = createLogStep(1).result;
    const steps = [
      createShellStep('cat notes.txt', source),
      createShellStep('cat first_LABEL.txt', `${source}\nfirst_SHOWN\n${log}`),
      createShellStep('cat copy.txt', log),
    ];
    const { callControl, listSecrets, sentTexts } = await startWithSteps(steps);
    expect(sentTexts[2]).toContain('first_LABEL');
    await callControl(`originals/${hashText(steps[1].result)}`, 'DELETE');
    expect(await listSecrets()).toEqual([]);
    expect((await callControl(`originals/${hashText(log)}`)).text).toBe(log);
  });

  it.each(['Delete', 'Purge'])('%s erases an injected retrieval, and keeps the injected tool', async (action) => {
    const step = createSecretLogStep(1, 'first');
    const options = { respond: createRetrievingResponder(step), overrides: { injectRetrieve: true } };
    const { proxy, callControl, listSecrets, readStoredText } = await startWithSteps([], options);
    for (const steps of [[], [step]]) await sendSteps(proxy, steps, { retrieve: false });
    expect(await readStoredText()).toContain('toolu_r');
    await callControl(action === 'Purge' ? 'originals' : `originals/${hashText(step.result)}`, 'DELETE');
    expect(await listSecrets()).toEqual([]);
    const [sent] = await sendSteps(proxy, [step], { retrieve: false });
    expect(findMarkerHash(sent)).toBe(hashText(step.result));
  });

  it('a partial hash deletes nothing', async () => {
    const step = createSecretLogStep(1, 'first');
    const { callControl, listSecrets } = await startWithSteps([step]);
    expect(await callControl(`originals/${hashText(step.result, 2)}`, 'DELETE')).toHaveProperty('error');
    expect(await listSecrets()).toEqual(['first_LABEL', 'first_SHOWN']);
  });
}
