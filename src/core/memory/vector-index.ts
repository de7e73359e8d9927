import type { SqliteConnection } from '../db/sqlite.ts';
import { computeCosineSimilarity } from '../models/similarity.ts';
import { hashText } from '../util/hash.ts';

/** A sketch is the sign bits of a 384-dimensional vector, in 32-bit words. Similar vectors differ in few bits. */
const SKETCH_WORDS = 12;
/** A slot is the audience hash (0 if the slot is empty) followed by a sketch. */
const SLOT_WORDS = 1 + SKETCH_WORDS;
const BLOCK_SLOTS = 256;
const MAX_CANDIDATE_COUNT = 300;

/**
 * Creates the vector index of memories. A search scans all sketches, and compares full vectors only for the nearest.
 * Sketches are stored in blocks, which load fast enough that no process needs an in-memory index.
 */
export function createVectorIndex(database: SqliteConnection) {
  const putVector = database.prepare('REPLACE INTO vectors VALUES (?, ?)');
  const removeVector = database.prepare('DELETE FROM vectors WHERE memory = ?');
  const getVector = database.prepare<[number], Buffer>('SELECT vector FROM vectors WHERE memory = ?').pluck();
  const putBlock = database.prepare('REPLACE INTO sketches VALUES (?, ?)');
  const getBlock = database.prepare<[number], Buffer>('SELECT slots FROM sketches WHERE block = ?').pluck();
  const allBlocks = database.prepare<[], { block: number; slots: Buffer }>('SELECT * FROM sketches');

  function writeSlot(id: number, words: ArrayLike<number>): void {
    const block = Math.floor(id / BLOCK_SLOTS);
    const slots = new Int32Array(getBlock.get(block)?.buffer ?? new ArrayBuffer(4 * SLOT_WORDS * BLOCK_SLOTS));
    slots.set(words, (id % BLOCK_SLOTS) * SLOT_WORDS);
    putBlock.run(block, Buffer.from(slots.buffer));
  }

  return {
    add(id: number, audience: string, vector: Float32Array): void {
      putVector.run(id, Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength));
      writeSlot(id, [hashAudience(audience), ...computeSketch(vector)]);
    },
    remove(id: number): void {
      if (removeVector.run(id).changes > 0) writeSlot(id, new Int32Array(SLOT_WORDS));
    },
    /** Returns the cosine similarity to `vector`, or 0 if memory `id` has no vector. */
    computeSimilarity(id: number, vector: Float32Array): number {
      const stored = getVector.get(id);
      return stored ? computeCosineSimilarity(vector, new Float32Array(stored.buffer)) : 0;
    },
    /** Returns the ids of the memories whose sketches are nearest to that of `vector`. */
    findCandidates(vector: Float32Array, audiences?: string[]): number[] {
      const sketch = computeSketch(vector);
      const tags = audiences?.map(hashAudience);
      const byDistance = Array.from({ length: 32 * SKETCH_WORDS + 1 }, (): number[] => []);
      for (const { block, slots } of allBlocks.iterate()) {
        const words = new Int32Array(slots.buffer);
        for (let slot = 0; slot < BLOCK_SLOTS; slot++) {
          const tag = words[slot * SLOT_WORDS];
          if (!tag || tags?.includes(tag) === false) continue;
          byDistance[computeHammingDistance(sketch, words, slot * SLOT_WORDS + 1)]?.push(block * BLOCK_SLOTS + slot);
        }
      }
      const nearest: number[] = [];
      for (const ids of byDistance) nearest.push(...ids.slice(0, MAX_CANDIDATE_COUNT - nearest.length));
      return nearest;
    },
  };
}

const hashAudience = (audience: string): number => Number.parseInt(hashText(audience, 8), 16) | 1;

const computeSketch = (vector: Float32Array): Int32Array =>
  Int32Array.from({ length: SKETCH_WORDS }, (_, word) =>
    vector.subarray(32 * word, 32 * (word + 1)).reduce((bits, value) => (bits << 1) | Number(value > 0), 0),
  );

/** Counts the bits that differ between `sketch` and the sketch at `offset` in `words`, by parallel popcount. */
function computeHammingDistance(sketch: Int32Array, words: Int32Array, offset: number): number {
  let total = 0;
  for (let word = 0; word < SKETCH_WORDS; word++) {
    const differing = (sketch[word] ?? 0) ^ (words[offset + word] ?? 0);
    const pairs = differing - ((differing >>> 1) & 0x55555555);
    const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
    total += Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return total;
}
