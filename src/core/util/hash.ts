import { hash, subtle } from 'node:crypto';

/** Truncated SHA-256. At the default `digitCount` it is the key of a stored original, as markers state it. */
export const hashText = (text: string, digitCount = 14): string => hash('sha256', text).slice(0, digitCount);

/** Equals `hashText`, but runs in Node's thread pool. */
export const hashTextInBackground = async (text: string, digitCount: number): Promise<string> =>
  Buffer.from(await subtle.digest('SHA-256', Buffer.from(text)))
    .toString('hex')
    .slice(0, digitCount);

/** A fast 32-bit hash for in-memory tables. */
export function hashFnv1a(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}
