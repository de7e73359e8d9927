import { useSyncExternalStore } from 'react';

type ConnectionState = 'connecting' | 'live' | 'unresponsive' | 'down' | 'signed-out';

const listeners = new Set<() => void>();
let connectionState: ConnectionState = 'connecting';

function addConnectionListener(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const getConnectionState = (): ConnectionState => connectionState;

export function setConnectionState(next: ConnectionState): void {
  connectionState = next;
  for (const listener of listeners) listener();
}

export const useConnection = (): ConnectionState => useSyncExternalStore(addConnectionListener, getConnectionState);

export const isServiceUnavailable = (state: ConnectionState): state is 'down' | 'unresponsive' =>
  state === 'down' || state === 'unresponsive';
