import { useEffect } from 'react';
import { useConnection } from '../api/connection.ts';
import { useAbout, useIsFirstRun } from '../api/queries.ts';
import { buildRouteUrl, useRoute } from '../components/navigation.ts';
import { Banners } from './Banners.tsx';
import { ErrorBoundary } from './ErrorBoundary.tsx';
import { usePageGroups } from './pages.ts';
import { Sidebar } from './Sidebar.tsx';
import { SignIn } from './SignIn.tsx';

export function App() {
  const connection = useConnection();
  if (connection === 'connecting') return <p className="loading">Connecting…</p>;
  return connection === 'signed-out' ? <SignIn /> : <Shell />;
}

function Shell() {
  const route = useRoute();
  const page = usePageGroups()
    .flatMap(({ pages }) => pages)
    .find(({ path }) => path === route.page);
  useEffect(() => {
    document.title = page ? `${page.title} · Headroom` : 'Headroom';
    scrollTo(0, 0);
  }, [page]);
  return (
    <div className="shell">
      <Sidebar current={page} />
      <main>
        <Banners />
        <ErrorBoundary key={route.page}>{page ? <page.View /> : <DefaultPageRedirect />}</ErrorBoundary>
      </main>
    </div>
  );
}

/** Redirects to First run until a request has succeeded, and to Savings afterwards. */
function DefaultPageRedirect() {
  const isFirstRun = useIsFirstRun();
  const about = useAbout();
  const isNew = !about.data?.tenant && isFirstRun;
  useEffect(() => {
    if (isFirstRun !== undefined && !about.isPending) location.replace(buildRouteUrl(isNew ? 'start' : 'savings'));
  });
  return null;
}
