import { useQuery } from '@tanstack/react-query';
import { formatCount } from '../../../core/util/format.ts';
import type { DiagnosedAgent } from '../../../main/api/index.ts';
import { createQueryOptions } from '../../api/queries.ts';
import { Card } from '../../components/Card.tsx';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { AgentRow } from './AgentRow.tsx';
import { OtherClients } from './OtherClients.tsx';

export const agentsPage: PageEntry = {
  path: 'agents',
  title: 'Agents',
  icon: 'M3.5 2.5h9A1.5 1.5 0 0 1 14 4v8a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 12V4a1.5 1.5 0 0 1 1.5-1.5ZM5 6l2 2-2 2M8.5 10H11',
  View: AgentsPage,
};

/** An agent's files change without any event from the service. */
const AGENTS_REFETCH_INTERVAL_MS = 5000;

export const useAgents = () =>
  useQuery({ ...createQueryOptions('GET /control/agents'), refetchInterval: AGENTS_REFETCH_INTERVAL_MS });

/** A wrapped agent stays listed after its program is uninstalled, so that it can be unwrapped. */
export const isAgentPresent = ({ detected, wrapped }: DiagnosedAgent): boolean => detected || wrapped;

function AgentsPage() {
  return (
    <Page title="Agents">
      <QueryResult query={useAgents()}>{({ agents }) => <AgentLists agents={agents} />}</QueryResult>
      <Card title="Your own code">
        <OtherClients />
      </Card>
    </Page>
  );
}

function AgentLists({ agents }: { agents: DiagnosedAgent[] }) {
  const presentAgents = agents.filter(isAgentPresent);
  const missingAgents = agents.filter((agent) => !isAgentPresent(agent));
  return (
    <>
      <Card title="On this machine" aside="You see which files change before you confirm">
        {presentAgents.map((agent) => (
          <AgentRow key={agent.id} agent={agent} />
        ))}
        {presentAgents.length === 0 && (
          <p className="card-body muted">None found. Install one of those below, and it appears here.</p>
        )}
      </Card>
      {missingAgents.length > 0 && (
        <details className="card" open={presentAgents.length === 0}>
          <summary className="item">
            {formatCount(missingAgents.length, 'supported agent')} not found on this machine
          </summary>
          {missingAgents.map(({ id, name, install }) => (
            <div key={id} className="item absent">
              <strong>{name}</strong>
              <code className="muted">{install}</code>
            </div>
          ))}
        </details>
      )}
    </>
  );
}
