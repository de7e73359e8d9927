import type { UseQueryResult } from '@tanstack/react-query';
import type { ComponentType, ReactNode } from 'react';
import { isServiceUnavailable, useConnection } from '../api/connection.ts';
import { ErrorNotice } from './Notice.tsx';

/** A page's entry in the registry of app/pages.ts. */
export interface PageEntry {
  /** The page's URL is `#/path`. */
  path: string;
  title: string;
  /** The strokes of an SVG path, 16 by 16. A page without one is reached by links, and is not in the sidebar. */
  icon?: string;
  /** For a page without an icon: the entry that the sidebar highlights. */
  parentPath?: string;
  View: ComponentType;
}

interface PageProps {
  title: ReactNode;
  actions?: ReactNode;
  /** Takes exactly the window's height, and leaves scrolling to its panes. */
  fillsWindow?: boolean;
  children: ReactNode;
}

export function Page({ title, actions, fillsWindow, children }: PageProps) {
  return (
    <div className={fillsWindow ? 'page fills' : 'page'}>
      <div className="page-head">
        <h1>{title}</h1>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

interface QueryResultProps<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'>;
  children(data: Data): ReactNode;
}

/** Renders the latest data of `query`. Its error is hidden while the service is down, which the banner reports. */
export function QueryResult<Data>({ query: { data, error }, children }: QueryResultProps<Data>) {
  const isDown = isServiceUnavailable(useConnection());
  return (
    <>
      {!isDown && <ErrorNotice error={error} />}
      {data !== undefined && children(data)}
      {data === undefined && isDown && <p className="card-body muted">This loads when the service is back.</p>}
      {data === undefined && !isDown && !error && <p className="loading">Loading…</p>}
    </>
  );
}
