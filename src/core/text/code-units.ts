export const CODE_UNIT_BLOCK_SIZE = 2 ** 14;

const block = new Uint16Array(CODE_UNIT_BLOCK_SIZE);
const blockBytes = Buffer.from(block.buffer);

/**
 * Returns a block of the UTF-16 code units of `text` from `start`. The next call overwrites it. A loop over it is several
 * times faster than `charCodeAt`, which checks for each character how V8 represents the string.
 */
export function readCodeUnitBlock(text: string, start: number): Uint16Array {
  blockBytes.write(text.slice(start, start + CODE_UNIT_BLOCK_SIZE), 'utf16le');
  return block;
}
