import { useSettings } from '../../api/queries.ts';
import { useRoute } from '../../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { Tabs } from '../../components/Tabs.tsx';
import { GeneralSection, StorageSection } from './General.tsx';
import { PrivacySection } from './Privacy.tsx';
import { UpstreamsSection } from './Upstreams.tsx';

export const settingsPage: PageEntry = {
  path: 'settings',
  title: 'Settings',
  icon: 'M2 4.5h6M11 4.5h3M2 11.5h3M8 11.5h6M9.5 6a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3ZM6.5 13a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3Z',
  View: SettingsPage,
};

const GENERAL_SECTION = { path: 'settings', title: 'General', View: GeneralSection };

const SECTIONS = [
  GENERAL_SECTION,
  { path: 'settings/privacy', title: 'Privacy and telemetry', View: PrivacySection },
  { path: 'settings/storage', title: 'Storage', View: StorageSection },
  { path: 'settings/providers', title: 'Providers', View: UpstreamsSection },
];

function SettingsPage() {
  const { item } = useRoute();
  const section = SECTIONS.find(({ path }) => path === `settings/${item}`) ?? GENERAL_SECTION;
  const query = useSettings();
  return (
    <Page title="Settings">
      <Tabs tabs={SECTIONS} currentPath={section.path} />
      <QueryResult query={query}>{({ settings }) => <section.View settings={settings} />}</QueryResult>
    </Page>
  );
}
