import { useEffect } from 'react';
import { useRoute } from '../../components/navigation.ts';
import type { PageEntry } from '../../components/Page.tsx';
import { ConversationDetails } from './ConversationDetails.tsx';
import { ConversationList } from './ConversationList.tsx';

export const conversationsPage: PageEntry = {
  path: 'conversations',
  title: 'Conversations',
  icon: 'M2.5 3h11v8H7l-3 2.5V11H2.5zM5.5 6h5M5.5 8.3h3',
  View: ConversationsPage,
};

function ConversationsPage() {
  const { item } = useRoute();
  useEffect(() => {
    if (item) scrollTo(0, 0);
  }, [item]);
  return item ? <ConversationDetails key={item} id={item} /> : <ConversationList />;
}
