import type { ReportContext } from './context.ts';

/** An agent's latest request is looked up among this many. */
const MAX_SCANNED_REQUEST_COUNT = 200;
const CLIENT_CLOSED_STATUS = 499;

export interface AgentActivity {
  /** The time of each agent's latest request of any kind, by agent. */
  lastRequestAt: Record<string, number>;
  /** Each agent's latest request whose status shows whether its route works. Newest first. */
  outcomes: { agent: string; at: number; status: number }[];
}

export async function buildAgentActivity({ ledger }: ReportContext): Promise<AgentActivity> {
  const requests = await ledger.listRequests({ limit: MAX_SCANNED_REQUEST_COUNT });
  // Agents probe optional routes, which many gateways answer with a 4xx.
  const outcomes = requests
    .filter(({ purpose, status }) => (purpose === 'model' ? status !== CLIENT_CLOSED_STATUS : status >= 500))
    .filter(({ extras }) => !extras?.isPing)
    .map(({ agent, at, status }) => ({ agent, at, status }));
  return {
    lastRequestAt: await ledger.getLastRequestTimes(),
    outcomes: [...Map.groupBy(outcomes, ({ agent }) => agent).values()].flatMap((group) => group.slice(0, 1)),
  };
}
