import { formatUsd } from '../../core/util/format.ts';
import { isServiceUnavailable, useConnection } from '../api/connection.ts';
import { useAbout, useIsFirstRun, useSettingChange, useStatus } from '../api/queries.ts';
import { signOut } from '../api/session.ts';
import { StatusDot, type Tone } from '../components/Badge.tsx';
import { Icon } from '../components/Icon.tsx';
import { ErrorNotice } from '../components/Notice.tsx';
import { buildRouteUrl } from '../components/navigation.ts';
import type { PageEntry } from '../components/Page.tsx';
import { Switch } from '../components/Switch.tsx';
import { AtApiPrices } from '../components/Term.tsx';
import logo from '../icon.svg';
import { firstRunPage } from '../pages/first-run.tsx';
import { usePageGroups } from './pages.ts';

const STATES = {
  on: ['On', 'good'],
  paused: ['Paused', 'plain'],
  degraded: ['Has a problem', 'warn'],
  down: ['Not running', 'bad'],
  unresponsive: ['Not responding', 'bad'],
  starting: ['Connecting', 'plain'],
} satisfies Record<string, [string, Tone]>;

export function Sidebar({ current }: { current?: PageEntry }) {
  const { version, tenant } = useAbout().data ?? {};
  const isNew = useIsFirstRun() ?? false;
  const currentPath = current?.parentPath ?? current?.path;
  const isListed = (page: PageEntry): boolean =>
    page === firstRunPage ? isNew || page === current : page.icon !== undefined;
  const groups = usePageGroups()
    .map(({ title, pages }) => ({ title, pages: pages.filter(isListed) }))
    .filter(({ pages }) => pages.length > 0);
  return (
    <header className="sidebar">
      <div className="brand">
        <img src={logo} alt="" width={20} height={20} />
        Headroom
      </div>
      <ServiceStatus />
      <nav aria-label="Pages">
        {groups.map(({ title, pages }) => (
          <div key={title}>
            <p aria-hidden="true">{title}</p>
            <ul aria-label={title}>
              {pages.map((page) => (
                <li key={page.path}>
                  <a href={buildRouteUrl(page.path)} aria-current={page.path === currentPath ? 'page' : undefined}>
                    <Icon path={page.icon ?? ''} />
                    {page.title}
                  </a>
                </li>
              ))}
            </ul>
          </div>
        ))}
      </nav>
      <p className="version">
        {tenant ?? location.host}
        {version && ` · v${version}`}
        <button type="button" className="link" onClick={signOut}>
          Sign out
        </button>
      </p>
    </header>
  );
}

function ServiceStatus() {
  const status = useStatus().data;
  const connection = useConnection();
  const isDown = isServiceUnavailable(connection);
  const isTenant = Boolean(useAbout().data?.tenant);
  const pause = useSettingChange('paused');
  const [label, tone] = STATES[isDown ? connection : (status?.state ?? 'starting')];
  return (
    <div className="state">
      <strong>
        <StatusDot tone={tone} /> {label}
      </strong>
      <Switch
        label="Compress new results"
        checked={!isDown && status?.paused === false}
        disabled={isDown || !status || isTenant}
        onChange={(enabled) => pause.mutate({ value: !enabled })}
      />
      <span className="state-today muted">
        {formatUsd(status?.today?.usd?.net)} saved today
        {status?.apiEquivalent && (
          <small>
            <AtApiPrices />
          </small>
        )}
      </span>
      <ErrorNotice error={pause.error} />
    </div>
  );
}
