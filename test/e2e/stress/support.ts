import { expect } from 'vitest';
import { createRange } from '../../../bench/harness/timing.ts';
import { spawnProxy } from '../../support/cli.ts';
import { createLogStep, findMarkerHash, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths } from '../../support/service.ts';

const { path, request, results } = REQUEST_FORMATS.anthropic;
export const createRequestBody = (steps) => JSON.stringify(request(steps));

/** Responds with the request's tool results, so that each client can check what the provider received. */
function echoResults(received, response) {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(results(received.json)));
  received.raw = undefined;
}

/** Prepares the built service and a mock provider that echoes, unless `x-scenario` names one of `handlers`. */
export async function setUpStressTest(handlers = {}) {
  const provider = await startMockProvider((received, response) =>
    (handlers[received.headers['x-scenario']] ?? echoResults)(received, response),
  );
  const home = createTempDataPaths();
  const start = (options) => spawnProxy(home, ['--offline', '--upstream', provider.url], undefined, options);
  return { provider, home, start };
}

export const postRequest = ({ url }, body, scenario = '', signal = undefined) =>
  fetch(url + path, { method: 'POST', body, headers: { 'x-scenario': scenario }, signal, duplex: 'half' });

export async function sendAndGetResults(proxy, steps) {
  const response = await postRequest(proxy, createRequestBody(steps));
  expect(response.status).toBe(200);
  return response.json();
}

export const fetchHealth = async ({ url }) => (await fetch(`${url}/health`)).json();

export async function expectIdle(proxy) {
  await expect.poll(() => fetchHealth(proxy), { timeout: 20_000 }).toMatchObject({ in_flight: 0, problems: [] });
}

/** A conversation that fails if the provider receives an earlier tool result with different content. */
export class Conversation {
  steps = [];
  sent = [];

  constructor(number) {
    this.number = number;
  }

  /** Records the turn only on success, so that the next call retries a failed turn as an agent would. */
  async sendTurn(proxy) {
    const steps = [...this.steps, createLogStep(this.number * 100 + this.steps.length)];
    const sent = await sendAndGetResults(proxy, steps);
    expect(sent.slice(0, -1)).toEqual(this.sent);
    Object.assign(this, { steps, sent });
  }

  async sendTurns(count, ...proxies) {
    for (const turn of createRange(count)) await this.sendTurn(proxies[turn % proxies.length]);
  }

  get compressedCount() {
    return this.sent.filter(findMarkerHash).length;
  }

  /** Asserts that every marker that the provider received resolves to its exact original. */
  async expectOriginals({ url }) {
    for (const [index, hash] of this.sent.map(findMarkerHash).entries()) {
      if (!hash) continue;
      const { original_content } = await (await fetch(`${url}/v1/retrieve/${hash}`)).json();
      expect(original_content).toBe(this.steps[index].result);
    }
  }
}

export const createConversations = (count) => createRange(count).map((number) => new Conversation(number));
export const runConcurrently = (items, task) => Promise.all(items.map(task));
