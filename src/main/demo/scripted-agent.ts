import { randomUUID } from 'node:crypto';
import type { RetrievalPage } from '../../core/retrieve/index.ts';
import { hashText } from '../../core/util/hash.ts';
import { MCP_RETRIEVE_TOOL_NAME, MOCK_WIRE_FORMATS } from './mock-wire-formats.ts';
import type { SampleToolCall } from './samples.ts';

import type { DemoTask } from './tasks.ts';

/** Simulates one conversation, which grows by one tool result per request. */
export class ScriptedAgent {
  readonly steps: (SampleToolCall & { id: string })[] = [];
  readonly task: DemoTask;
  readonly #proxyUrl: string;
  readonly #sessionId = randomUUID();

  constructor(proxyUrl: string, task: DemoTask) {
    this.#proxyUrl = proxyUrl;
    this.task = task;
  }

  async sendStep(step: SampleToolCall, timestamp: number): Promise<void> {
    const { agent, model, project, prompt, cacheTtlMs } = this.task;
    const { path, headers, sessionHeader, buildRequest } = MOCK_WIRE_FORMATS[agent];
    this.steps.push({ ...step, id: `call_${randomUUID()}` });
    await this.#post(
      `/p/${project}${path}`,
      { model, ...buildRequest(prompt, this.steps) },
      {
        ...headers,
        [sessionHeader]: this.#sessionId,
        'x-demo-time': String(Math.round(timestamp)),
        'x-demo-cache-ms': String(cacheTtlMs),
      },
    );
  }

  /** Queries the original of the latest result. Returns `undefined` if it was not compressed, or was purged. */
  async retrieve(query: string, timestamp: number): Promise<string | undefined> {
    const input = { hash: hashText(this.steps.at(-1)?.result ?? ''), query };
    const { content } = (await this.#post('/v1/retrieve', input)) as Partial<RetrievalPage>;
    if (content) await this.sendStep({ name: MCP_RETRIEVE_TOOL_NAME, input, result: content }, timestamp);
    return content;
  }

  async #post(path: string, body: object, headers: Record<string, string> = {}): Promise<unknown> {
    const response = await fetch(this.#proxyUrl + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    return response.json();
  }
}
