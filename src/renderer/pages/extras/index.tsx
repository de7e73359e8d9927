import { useConnection } from '../../api/connection.ts';
import { useReport, useSettings } from '../../api/queries.ts';
import { ErrorNotice, Notice } from '../../components/Notice.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { usePeriod } from '../../components/Period.tsx';
import { SubscriptionNote } from '../../components/SubscriptionNote.tsx';
import { IdleCacheCard, ToolDeferralCard } from './InputCards.tsx';
import { OutputCard } from './OutputCard.tsx';

export const extrasPage: PageEntry = {
  path: 'extras',
  title: 'Extras',
  icon: 'M9 1.5 3 9h4.5L7 14.5 13 7H8.5Z',
  View: ExtrasPage,
};

function ExtrasPage() {
  const [period, periodSelector] = usePeriod();
  const savings = useReport('GET /control/savings', { period });
  // The switches must work even when the ledger cannot be read.
  const extras = savings.data?.extras;
  const pluginAgent = useReport('GET /control/agents').data?.agents.find(({ mode }) => mode === 'plugin');
  const connection = useConnection();
  return (
    <Page title="Extras" actions={periodSelector}>
      <p className="lead">Ways to save beyond compression. Each is off until you switch it on.</p>
      {pluginAgent && (
        <Notice tone="warn">
          {pluginAgent.name} uses Headroom’s plugin, where extras have no effect. You can{' '}
          <a href={buildRouteUrl('agents')}>change its mode</a>.
        </Notice>
      )}
      {connection === 'live' && <ErrorNotice error={savings.error} />}
      <QueryResult query={useSettings()}>
        {({ settings }) => (
          <>
            <IdleCacheCard settings={settings} extras={extras} />
            <ToolDeferralCard settings={settings} extras={extras} />
            <OutputCard settings={settings} extras={extras} />
          </>
        )}
      </QueryResult>
      <SubscriptionNote />
    </Page>
  );
}
