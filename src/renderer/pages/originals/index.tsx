import { useRoute } from '../../components/navigation.ts';
import type { PageEntry } from '../../components/Page.tsx';
import { OriginalsList } from './OriginalsList.tsx';
import { OriginalViewer } from './OriginalViewer.tsx';

export const originalsPage: PageEntry = {
  path: 'originals',
  title: 'Originals',
  icon: 'M2 2.5h12v3H2ZM3 5.5v8h10v-8M6.5 8.5h3',
  View: OriginalsPage,
};

/** `#/originals/HASH/COMPRESSION?find=TEXT` opens the viewer. */
function OriginalsPage() {
  const { item, version } = useRoute();
  return item ? <OriginalViewer key={item + version} hash={item} compression={version} /> : <OriginalsList />;
}
