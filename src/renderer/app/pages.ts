import { useAbout } from '../api/queries.ts';
import type { PageEntry } from '../components/Page.tsx';
import { agentsPage } from '../pages/agents/index.tsx';
import { auditPage } from '../pages/audit/index.tsx';
import { conversationsPage } from '../pages/conversations/index.tsx';
import { requestsPage } from '../pages/conversations/requests-page.tsx';
import { extrasPage } from '../pages/extras/index.tsx';
import { firstRunPage } from '../pages/first-run.tsx';
import { memoryPage } from '../pages/memory/index.tsx';
import { originalsPage } from '../pages/originals/index.tsx';
import { recommendationsPage } from '../pages/recommendations/index.tsx';
import { savingsPage } from '../pages/savings/index.tsx';
import { settingsPage } from '../pages/settings/index.tsx';
import { subscriptionPage } from '../pages/subscription.tsx';

interface PageGroup {
  title: string;
  pages: PageEntry[];
}

/** The sidebar, from top to bottom. */
const PAGE_GROUPS: PageGroup[] = [
  { title: 'Usage', pages: [savingsPage, conversationsPage, requestsPage, subscriptionPage] },
  { title: 'Save more', pages: [recommendationsPage, extrasPage, auditPage] },
  { title: 'Stored data', pages: [originalsPage, memoryPage] },
  { title: 'Setup', pages: [firstRunPage, agentsPage, settingsPage] },
];

/** The other pages concern the service's host, which a tenant cannot access. */
const TENANT_PAGES = [savingsPage, requestsPage, originalsPage, conversationsPage, subscriptionPage];

/** The pages that this token may see. */
export function usePageGroups(): PageGroup[] {
  if (!useAbout().data?.tenant) return PAGE_GROUPS;
  return PAGE_GROUPS.map(({ title, pages }) => ({ title, pages: pages.filter((page) => TENANT_PAGES.includes(page)) }));
}
