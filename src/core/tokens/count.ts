import { LRUCache } from 'lru-cache';
import { parseTokenRanks, type TokenRanks } from './ranks.ts';

export type TokenCounter = (text: string) => number;

/** Longer pieces are runs of one character or base64. Slicing them bounds the merge, and is a token or two off. */
const MAX_PIECE_BYTES = 256;
const PIECE_CACHE_SIZE = 10_000;

let counterPromise: Promise<TokenCounter> | undefined;

/** Counts o200k_base tokens. Loading takes about 0.2 s, so the proxy does it off the request path. */
export function loadTokenCounter(): Promise<TokenCounter> {
  counterPromise ??= import('js-tiktoken/ranks/o200k_base').then(({ default: encoding }) =>
    createTokenCounter(parseTokenRanks(encoding.bpe_ranks), new RegExp(encoding.pat_str, 'gu')),
  );
  return counterPromise;
}

function createTokenCounter(ranks: TokenRanks, piecePattern: RegExp): TokenCounter {
  const countCache = new LRUCache<string, number>({ max: PIECE_CACHE_SIZE });

  function countPieceTokens(bytes: string): number {
    let count = countCache.get(bytes);
    if (count === undefined) {
      count = countBpeTokens(bytes, ranks);
      // The key is copied, because a sliced string retains its parent.
      countCache.set(Buffer.from(bytes, 'latin1').toString('latin1'), count);
    }
    return count;
  }

  return (text) => {
    let count = 0;
    for (const [piece] of text.matchAll(piecePattern)) {
      const bytes = Buffer.byteLength(piece) === piece.length ? piece : Buffer.from(piece).toString('latin1');
      if (ranks.get(bytes) !== undefined) count++;
      else
        for (let offset = 0; offset < bytes.length; offset += MAX_PIECE_BYTES)
          count += countPieceTokens(bytes.slice(offset, offset + MAX_PIECE_BYTES));
    }
    return count;
  };
}

/** Byte-pair encoding: merges the adjacent pair of lowest rank until none form a token. */
function countBpeTokens(bytes: string, ranks: TokenRanks): number {
  const parts = bytes.split('');
  const getPairRank = (index: number): number =>
    index + 1 < parts.length ? (ranks.get(`${parts[index]}${parts[index + 1]}`) ?? Infinity) : Infinity;
  const pairRanks = parts.map((_, index) => getPairRank(index));
  for (let lowest = Math.min(...pairRanks); lowest < Infinity; lowest = Math.min(...pairRanks)) {
    const index = pairRanks.indexOf(lowest);
    parts.splice(index, 2, `${parts[index]}${parts[index + 1]}`);
    pairRanks.splice(index, 2, getPairRank(index));
    if (index > 0) pairRanks[index - 1] = getPairRank(index - 1);
  }
  return parts.length;
}
