import { usePages } from '../../api/queries.ts';
import { buildRouteUrl, setRouteParameters, useRoute } from '../../components/navigation.ts';
import { Page, type PageEntry } from '../../components/Page.tsx';
import { RadioGroup } from '../../components/RadioGroup.tsx';
import { SubscriptionNote } from '../../components/SubscriptionNote.tsx';
import { BackLink } from './BackLink.tsx';
import { RequestDetails } from './RequestDetails.tsx';
import { REQUEST_PAGE_SIZE, RequestTable } from './RequestTable.tsx';

/** The requests of all conversations. Conversations links here, so it has no icon and no sidebar entry. */
export const requestsPage: PageEntry = {
  path: 'requests',
  title: 'All requests',
  parentPath: 'conversations',
  View: RequestsPage,
};

const FILTER_LABELS = { '': 'All', rejected: 'Compressed and rejected by the provider' };

function RequestsPage() {
  const { item, parameters } = useRoute();
  const only = parameters.only === 'rejected' ? 'rejected' : '';
  const query = usePages('GET /control/requests', { limit: REQUEST_PAGE_SIZE, rejected: Boolean(only) });
  return (
    <Page
      title="All requests"
      actions={
        <RadioGroup
          label="Show"
          options={FILTER_LABELS}
          value={only}
          onChange={(only) => setRouteParameters({ only })}
        />
      }
    >
      <BackLink />
      <div className="card">
        <RequestTable
          query={query}
          buildUrl={(id) => buildRouteUrl('requests', id, { only })}
          emptyText={
            only ? 'No provider has rejected a request that Headroom changed.' : 'Each request appears here as it ends.'
          }
        />
      </div>
      <SubscriptionNote />
      {item && (
        <RequestDetails key={item} id={item} onClose={() => location.replace(buildRouteUrl('requests', { only }))} />
      )}
    </Page>
  );
}
