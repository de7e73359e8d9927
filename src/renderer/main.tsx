import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { reconnect, subscribeToEvents } from './api/events.ts';
import { queryClient } from './api/queries.ts';
import { submitTokenFromUrl } from './api/session.ts';
import { App } from './app/App.tsx';
import './styles/index.css';

submitTokenFromUrl();
addEventListener('hashchange', () => submitTokenFromUrl() && reconnect());
subscribeToEvents();

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
