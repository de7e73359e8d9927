import { estimateTokens } from '../../core/tokens/estimate.ts';
import { toObjectArray, toStringOrEmpty } from '../../core/util/json.ts';
import type { DemoProvider } from './mock-provider.ts';

import { ScriptedAgent } from './scripted-agent.ts';
import { takeNextTask } from './tasks.ts';

const PREVIEW_LINE_COUNT = 4;
const OMITTED_ORDER = 'orders/7100';

function printSection(title: string, text: string): void {
  console.log(`\n${title}\n${text.replace(/^/gm, '  ')}`);
}

function formatSize(text: string): string {
  return `${text.split('\n').length} lines, about ${estimateTokens(text).toLocaleString('en-US')} tokens`;
}

/** Prints one result before and after compression, and one retrieval of omitted text. */
export async function runWalkthrough(proxyUrl: string, provider: DemoProvider, timestamp: number): Promise<void> {
  const getLatestResult = (): string =>
    toStringOrEmpty(toObjectArray(toObjectArray(provider.received).at(-1)?.content)[0]?.content);
  const task = takeNextTask();
  const agent = new ScriptedAgent(proxyUrl, task);
  const log = task.generateMainCall(timestamp);
  console.log('Headroom demo: synthetic traffic through the real proxy to a local mock provider.');
  console.log(`It needs no key and stores its data in a temporary directory. The agent was asked: "${task.prompt}"`);

  printSection(
    `Before: the tool printed ${formatSize(log.result)}`,
    [...log.result.split('\n', PREVIEW_LINE_COUNT), '…'].join('\n'),
  );
  await agent.sendStep(log, timestamp);
  printSection(`After: the provider received ${formatSize(getLatestResult())}`, getLatestResult());
  if (!(await agent.retrieve(OMITTED_ORDER, timestamp)))
    throw new Error(`Retrieval of "${OMITTED_ORDER}" returned no content.`);
  printSection(`Retrieval: the agent asks for "${OMITTED_ORDER}", and the provider receives`, getLatestResult());
}
