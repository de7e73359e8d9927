import { hashFnv1a } from '../util/hash.ts';

const SLOT_COUNT = 2 ** 19;

export interface TokenRanks {
  /** `bytes` is a Latin-1 string: one byte per character. */
  get(bytes: string): number | undefined;
}

/** `table` is a name, a 0, and the base64 tokens in rank order. Typed arrays need a fraction of a Map's memory. */
export function parseTokenRanks(table: string): TokenRanks {
  const bytes = Buffer.alloc(table.length);
  const starts = new Uint32Array(SLOT_COUNT / 2);
  const slots = new Int32Array(SLOT_COUNT).fill(-1);
  let rank = 0;
  let end = 0;
  for (const [token] of table.slice(table.indexOf(' 0 ') + 3).matchAll(/\S+/g)) {
    const start = end;
    end += bytes.write(token, start, 'base64');
    let slot = computeSlot(bytes.toString('latin1', start, end));
    while (slots[slot] !== -1) slot = (slot + 1) % SLOT_COUNT;
    slots[slot] = rank;
    starts[++rank] = end;
  }
  const tokens = bytes.toString('latin1', 0, end);
  return {
    get(key) {
      for (let slot = computeSlot(key); slots[slot] !== -1; slot = (slot + 1) % SLOT_COUNT) {
        const found = slots[slot] ?? 0;
        const start = starts[found] ?? 0;
        if (starts[found + 1] === start + key.length && tokens.startsWith(key, start)) return found;
      }
      return undefined;
    },
  };
}

const computeSlot = (key: string): number => hashFnv1a(key) % SLOT_COUNT;
