import type { ReactNode } from 'react';
import { formatTimestamp } from '../../core/util/format.ts';
import { formatAgentName } from '../../core/util/labels.ts';
import type { AgentsReport, DiagnosedAgent } from '../../main/api/index.ts';
import { Icon } from '../components/Icon.tsx';
import { buildRouteUrl } from '../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../components/Page.tsx';
import { AgentRow } from './agents/AgentRow.tsx';
import { Diagnosis } from './agents/Diagnosis.tsx';
import { isAgentPresent, useAgents } from './agents/index.tsx';
import { OtherClients } from './agents/OtherClients.tsx';
import { AuditButton } from './audit/index.tsx';
import { AnalyzeButton } from './recommendations/index.tsx';

export const firstRunPage: PageEntry = {
  path: 'start',
  title: 'First run',
  icon: 'M3.5 14.5v-12h9l-2 3 2 3h-9',
  View: () => (
    <Page title="First run">
      <p className="lead">
        Headroom compresses tool results on their way to the model, and keeps every original on this machine. Connect an
        agent, and it starts with the next request.
      </p>

      <QueryResult query={useAgents()}>
        {({ agents, latestRequest }) => <Checklist present={agents.filter(isAgentPresent)} latest={latestRequest} />}
      </QueryResult>
    </Page>
  ),
};

const CHECK_ICON = 'M4 8.5 7 11.5 12 5';
const formatAgentNames = (agents: DiagnosedAgent[]): string =>
  new Intl.ListFormat('en').format(agents.map(({ name }) => name));

function Checklist({ present, latest }: { present: DiagnosedAgent[]; latest: AgentsReport['latestRequest'] }) {
  const wrapped = present.filter((agent) => agent.wrapped);
  const success = latest?.failure ? undefined : latest;
  return (
    <ol className="checklist">
      <Step number={1} title="Find your agents" done={present.length > 0}>
        {present.length > 0 ? (
          <p className="muted">Found {formatAgentNames(present)}.</p>
        ) : (
          <p className="muted">
            None found on this machine. <a href={buildRouteUrl('agents')}>See how to install one</a>.
          </p>
        )}
      </Step>
      <Step number={2} title="Switch one on" done={wrapped.length > 0 || latest !== undefined}>
        {present.length > 0 && <p className="muted">You see what it changes before you confirm.</p>}
        <div className="card">
          {present.map((agent) => (
            <AgentRow key={agent.id} agent={agent} />
          ))}
          {present.length === 0 && <OtherClients />}
        </div>
      </Step>
      <Step number={3} title="Send a request" done={success !== undefined}>
        {latest?.failure && <Diagnosis diagnosis={latest.failure} />}
        <p className={success ? 'good' : 'muted'} role="status">
          {success
            ? `It works. ${formatAgentName(success.agent)} came through Headroom at ${formatTimestamp(success.at)}.`
            : `Restart ${wrapped[0]?.name ?? 'the agent'} and send a prompt. This turns green when a request succeeds.`}
        </p>
        {success && (
          <p>
            <a className="button" href={buildRouteUrl('savings')}>
              See the savings
            </a>
          </p>
        )}
      </Step>
      <Step number={4} title="Save more" done={false}>
        <p className="muted">
          Your past sessions show which other changes would lower your bill, and what compression would have saved. This
          also works before you switch anything on.
        </p>
        <div className="row">
          <AnalyzeButton primary={success !== undefined} />
          <AuditButton />
        </div>
      </Step>
    </ol>
  );
}

interface StepProps {
  number: number;
  title: string;
  done: boolean;
  children: ReactNode;
}

const Step = ({ number, title, done, children }: StepProps) => (
  <li className={done ? 'done' : ''}>
    <span className="step-number" role="img" aria-label={done ? 'Done' : 'To do'}>
      {done ? <Icon path={CHECK_ICON} /> : number}
    </span>
    <div className="stack">
      <h2>{title}</h2>
      {children}
    </div>
  </li>
);
