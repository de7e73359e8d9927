import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/util/time.ts';
import { generateRandomCall, generateRoutineCall, getRandomInt, pickRandomItem } from './samples.ts';
import { ScriptedAgent } from './scripted-agent.ts';
import { takeNextTask } from './tasks.ts';

const HISTORY_DAY_COUNT = 29;
export const HISTORY_MS = HISTORY_DAY_COUNT * DAY_MS;
const LIVE_AGENT_COUNT = 3;
const LIVE_REQUEST_INTERVAL_MS = 2500;
const MAX_LIVE_STEPS = 40;
/** The live conversations start with this many past steps, so that their charts have something to show. */
const INITIAL_LIVE_STEPS = 10;

async function runAgentStep(agent: ScriptedAgent, timestamp: number): Promise<void> {
  const isMainCall = agent.steps.length === 0 || getRandomInt(8) === 0;
  const generateOtherCall = getRandomInt(4) === 0 ? generateRandomCall : generateRoutineCall;
  await agent.sendStep((isMainCall ? agent.task.generateMainCall : generateOtherCall)(timestamp), timestamp);
  if (isMainCall && getRandomInt(10) === 0) await agent.retrieve('Osaka', timestamp);
}

/** Sends a conversation of `stepCount` steps that ends at `endTime`. With `hasPause`, its cache expires once. */
async function sendConversation(proxyUrl: string, stepCount: number, endTime: number, hasPause: boolean) {
  const agent = new ScriptedAgent(proxyUrl, takeNextTask());
  const delaysMs = Array.from({ length: stepCount }, () => 10_000 + getRandomInt(MINUTE_MS));
  if (hasPause) delaysMs[Math.floor(stepCount * 0.6)] = agent.task.cacheTtlMs + 4 * MINUTE_MS;
  let timestamp = delaysMs.reduce((time, delayMs) => time - delayMs, endTime);
  for (const delayMs of delaysMs) {
    timestamp += delayMs;
    await runAgentStep(agent, timestamp);
  }
  return agent;
}

/** Sends one or two conversations per past working day. Returns the agents that are still at work. */
export async function sendHistoricalTraffic(proxyUrl: string): Promise<ScriptedAgent[]> {
  const now = Date.now();
  for (let daysAgo = HISTORY_DAY_COUNT - 1; daysAgo > 0; daysAgo--) {
    const dayEnd = now - daysAgo * DAY_MS;
    const isWeekend = new Date(dayEnd).getDay() % 6 === 0;
    for (let remainingCount = isWeekend ? 0 : 1 + getRandomInt(2); remainingCount > 0; remainingCount--)
      await sendConversation(
        proxyUrl,
        7 + getRandomInt(7),
        dayEnd - remainingCount * 2 * HOUR_MS,
        getRandomInt(4) === 0,
      );
  }
  const agents = [];
  for (let index = LIVE_AGENT_COUNT; index > 0; index--)
    agents.push(await sendConversation(proxyUrl, INITIAL_LIVE_STEPS, now - index * 20_000, true));
  return agents;
}

/** Continues randomly chosen `agents` until the process exits. A finished agent takes the next task. */
export async function sendLiveTraffic(proxyUrl: string, agents: ScriptedAgent[]): Promise<never> {
  for (;;) {
    await sleep(LIVE_REQUEST_INTERVAL_MS);
    const agent = pickRandomItem(agents);
    await runAgentStep(agent, Date.now());
    if (agent.steps.length >= MAX_LIVE_STEPS)
      agents[agents.indexOf(agent)] = new ScriptedAgent(proxyUrl, takeNextTask());
  }
}
