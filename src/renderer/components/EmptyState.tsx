import type { ReactNode } from 'react';
import { hasNoTraffic, useAbout, useStatus } from '../api/queries.ts';
import { buildRouteUrl } from './navigation.ts';

/** The children say what to do next. */
export const EmptyState = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="empty">
    <h2>{title}</h2>
    {children}
  </div>
);

/** The empty state of a page that needs traffic. Before the first request it prompts to connect an agent. */
export function AwaitingTraffic({ title, children }: { title: string; children: ReactNode }) {
  const isNew = hasNoTraffic(useStatus().data);
  const isTenant = Boolean(useAbout().data?.tenant);
  return (
    <div className="card">
      <EmptyState title={title}>
        <p>{children}</p>
        {isTenant ? (
          <p>
            Set your agent’s base URL to <code>{location.origin}/t/TOKEN</code>, with your token.
          </p>
        ) : (
          <a className={isNew ? 'button primary' : 'button'} href={buildRouteUrl(isNew ? 'start' : 'agents')}>
            {isNew ? 'Connect an agent' : 'Check your agents'}
          </a>
        )}
      </EmptyState>
    </div>
  );
}
