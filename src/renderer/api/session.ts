// Signing in and out. main/service/authentication.ts describes the protocol.
import { callRoute, fetchRoute, HttpError, setBearerToken } from './client.ts';
import { type Credential, loadCredential, saveCredential } from './credential-store.ts';
import { createQueryOptions, queryClient } from './queries.ts';

const KEY_ALGORITHM = { name: 'HMAC', hash: 'SHA-256' };

const encoder = new TextEncoder();
const signOutChannel = new BroadcastChannel('sign-out');
signOutChannel.onmessage = () => location.reload();

/** A token that the user has given, and that the service has not checked yet. */
let pendingToken: string | undefined;

/** Signs in at the next `openSession`. `text` is a token, or a URL that contains one. */
export function submitToken(text: string): void {
  pendingToken = encodeURIComponent(/#token=([^&\s]+)/.exec(text)?.[1] ?? text.trim());
}

/** Submits the token of `#token=…&page=…`, and removes it from the address bar. Returns whether there was one. */
export function submitTokenFromUrl(): boolean {
  if (!location.hash.startsWith('#token=')) return false;
  submitToken(location.hash);
  location.replace(`#/${new URLSearchParams(location.hash.slice(1)).get('page') ?? ''}`);
  return true;
}

export const isUnauthorized = (error: unknown): boolean => error instanceof HttpError && error.status === 401;

/** Returns the credential to store for `token`. Throws if the service rejects it. */
async function exchangeToken(token: string, isGateway: boolean): Promise<Credential> {
  if (isGateway) return fetchRoute('GET /control/about', undefined, undefined, token).then(() => token);
  const { key } = await (await fetchRoute('POST /dashboard/sign-in', undefined, undefined, token)).json();
  return crypto.subtle.importKey('raw', encoder.encode(key), KEY_ALGORITHM, false, ['sign']);
}

async function signChallenge(key: CryptoKey, challenge: string): Promise<string> {
  const signature = await crypto.subtle.sign(KEY_ALGORITHM, key, encoder.encode(challenge));
  return Array.from(new Uint8Array(signature), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Authenticates later requests with the stored credential. Throws an `HttpError` with status 401 if there is none. */
export async function openSession(): Promise<void> {
  const token = pendingToken;
  // Never retried, because by then another program may have the port.
  pendingToken = undefined;
  const signInReport = await callRoute('GET /dashboard/sign-in');
  queryClient.setQueryData(createQueryOptions('GET /dashboard/sign-in').queryKey, signInReport);
  const { challenge } = signInReport;
  try {
    if (token) await saveCredential(await exchangeToken(token, !challenge));
  } catch (error) {
    // An outdated link must not sign out a browser that is signed in.
    if (!isUnauthorized(error)) throw error;
  }
  const credential = await loadCredential();
  if (typeof credential === 'string') setBearerToken(credential);
  else if (credential && challenge) setBearerToken(await signChallenge(credential, challenge));
  else throw new HttpError(401, 'This browser is not signed in.');
}

/** Signs out every tab. Reloading drops the data that they hold. */
export async function signOut(): Promise<void> {
  await saveCredential(undefined);
  signOutChannel.postMessage(null);
  location.reload();
}
