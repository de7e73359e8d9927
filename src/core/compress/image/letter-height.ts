import type { GrayscaleImage } from './types.ts';

/** The luminance difference between adjacent pixels above which they form an edge. */
const EDGE_THRESHOLD = 48;
/** Shorter components are punctuation, and taller ones are graphics. */
const [MIN_LETTER_PIXELS, MAX_LETTER_PIXELS] = [6, 80];
const MIN_LETTER_COUNT = 8;
/** Small letters merge into one component per word, which is taller than most of its letters. */
const LETTER_TO_WORD_HEIGHT_RATIO = 0.75;

/** Returns the first quartile of letter heights in pixels, on any background, or `undefined` if there is no text. */
export function estimateLetterHeight(image: GrayscaleImage): number | undefined {
  const heights = measureComponentHeights(detectEdges(image), image.width).filter(
    (componentHeight) => componentHeight >= MIN_LETTER_PIXELS && componentHeight <= MAX_LETTER_PIXELS,
  );
  return heights.length < MIN_LETTER_COUNT ? undefined : heights.sort((a, b) => a - b)[heights.length >> 2];
}

function detectEdges({ pixels, width }: GrayscaleImage): Uint8Array {
  const edges = new Uint8Array(pixels.length);
  for (let offset = width; offset < pixels.length; offset++) {
    const luminance = pixels[offset] ?? 0;
    const step = Math.max(
      Math.abs(luminance - (pixels[offset - 1] ?? 0)),
      Math.abs(luminance - (pixels[offset - width] ?? 0)),
    );
    if (step > EDGE_THRESHOLD && offset % width > 0) edges[offset] = 1;
  }
  return edges;
}

/** Returns the letter height of each connected component of `mask`. Clears `mask`. */
function measureComponentHeights(mask: Uint8Array, width: number): number[] {
  const neighborOffsets = [-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1];
  const heights: number[] = [];
  for (let first = mask.indexOf(1); first !== -1; first = mask.indexOf(1, first)) {
    let [last, left, right] = [first, width, 0];
    const stack = [first];
    mask[first] = 0;
    for (let offset = stack.pop(); offset !== undefined; offset = stack.pop()) {
      last = Math.max(last, offset);
      left = Math.min(left, offset % width);
      right = Math.max(right, offset % width);
      for (const step of neighborOffsets) {
        if (mask[offset + step] !== 1) continue;
        mask[offset + step] = 0;
        stack.push(offset + step);
      }
    }
    const height = Math.floor(last / width) - Math.floor(first / width) + 1;
    heights.push(right - left > height ? height * LETTER_TO_WORD_HEIGHT_RATIO : height);
  }
  return heights;
}
