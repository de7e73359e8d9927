// IndexedDB is separate for each port, unlike cookies, and can hold a key that scripts cannot export.

/** The signing key for a single user's service, or a member's token for a team gateway. */
export type Credential = CryptoKey | string;

const STORE_NAME = 'credentials';
const RECORD_KEY = 'current';

/** Keeps this tab signed in if the browser denies storage. */
let unsavedCredential: Credential | undefined;

async function runRequest<Result>(createRequest: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open('headroom');
    request.onupgradeneeded = () => request.result.createObjectStore(STORE_NAME);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return new Promise<Result>((resolve, reject) => {
    const transaction = database.transaction(STORE_NAME, 'readwrite');
    const request = createRequest(transaction.objectStore(STORE_NAME));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
}

export const loadCredential = async (): Promise<Credential | undefined> =>
  unsavedCredential ?? runRequest((store) => store.get(RECORD_KEY)).catch(() => undefined);

/** `undefined` deletes the credential. */
export async function saveCredential(credential: Credential | undefined): Promise<void> {
  unsavedCredential = await runRequest((store) => store.put(credential, RECORD_KEY)).then(
    () => undefined,
    () => credential,
  );
}
