import type { TextGrid, TextGridRow } from './text-grid.ts';
import type { GrayscaleImage } from './types.ts';

/** Horizontal sample count per glyph. The vertical count is twice this. */
const SAMPLES_PER_PITCH = 8;
/** A glyph must be this many times farther from every other character's mean shape than from its own. */
const MIN_DISTANCE_RATIO = 1.4;
/** Two instances of a character are seldom farther apart. Different characters are well over twice as far apart. */
const TYPICAL_GLYPH_DISTANCE = 110;

interface Glyph {
  row: TextGridRow;
  character: string;
  shape: number[];
}

/**
 * Finds the rows with a glyph that resembles one recognized as a different character elsewhere in the image. A terminal
 * renders each character identically, so this detects an `l` recognized as `1` with high confidence.
 */
export function findRowsWithConfusables(
  grid: TextGrid,
  charactersByRow: ReadonlyMap<TextGridRow, readonly string[]>,
): Set<TextGridRow> {
  const glyphs = [...charactersByRow].flatMap(([row, characters]) =>
    characters.flatMap((character, index): Glyph | [] =>
      /[a-z\d]/i.test(character) ? { row, character, shape: sampleGlyphShape(grid, row, row.cells[index] ?? 0) } : [],
    ),
  );
  const glyphsByCharacter = [...Map.groupBy(glyphs, ({ character }) => character)];
  const meanShapes = new Map(
    glyphsByCharacter.map(([character, instances]) => [
      character,
      computeMeanShape(instances.map(({ shape }) => shape)),
    ]),
  );
  const confusable = glyphs.filter(({ character, shape }) => {
    const minDistance =
      MIN_DISTANCE_RATIO * Math.max(computeDistance(shape, meanShapes.get(character) ?? []), TYPICAL_GLYPH_DISTANCE);
    return [...meanShapes].some(([other, mean]) => other !== character && computeDistance(shape, mean) < minDistance);
  });
  return new Set(confusable.map(({ row }) => row));
}

/** Samples a cell's darkness around its center of mass, because glyphs have different subpixel offsets. */
function sampleGlyphShape({ ink, pitch, originX }: TextGrid, { top, bottom }: TextGridRow, cell: number): number[] {
  const centerX = originX + cell * pitch;
  const getCellDarkness = (x: number, y: number): number =>
    y < top || y >= bottom || Math.abs(x - centerX) > pitch / 2 ? 0 : getPixelDarkness(ink, x, y);
  let [mass, sumX, sumY] = [0, 0, 0];
  for (let y = top; y < bottom; y++) {
    for (let x = Math.floor(centerX - pitch / 2); x <= centerX + pitch / 2; x++) {
      [mass, sumX, sumY] = [
        mass + getCellDarkness(x, y),
        sumX + x * getCellDarkness(x, y),
        sumY + y * getCellDarkness(x, y),
      ];
    }
  }
  return Array.from({ length: 2 * SAMPLES_PER_PITCH ** 2 }, (_, index) => {
    const x = sumX / mass + (((index % SAMPLES_PER_PITCH) + 0.5) / SAMPLES_PER_PITCH - 0.5) * pitch;
    const y = sumY / mass + ((Math.floor(index / SAMPLES_PER_PITCH) + 0.5) / SAMPLES_PER_PITCH - 1) * pitch;
    const [left, above] = [Math.floor(x), Math.floor(y)];
    const interpolateRow = (pixelY: number) =>
      (left + 1 - x) * getCellDarkness(left, pixelY) + (x - left) * getCellDarkness(left + 1, pixelY);
    return (above + 1 - y) * interpolateRow(above) + (y - above) * interpolateRow(above + 1);
  });
}

const getPixelDarkness = ({ pixels, width }: GrayscaleImage, x: number, y: number): number =>
  255 - (pixels[y * width + x] ?? 255);

const computeMeanShape = (shapes: number[][]): number[] =>
  (shapes[0] ?? []).map((_, index) => shapes.reduce((sum, shape) => sum + (shape[index] ?? 0), 0) / shapes.length);

const computeDistance = (a: readonly number[], b: readonly number[]): number =>
  Math.sqrt(a.reduce((sum, value, index) => sum + (value - (b[index] ?? 0)) ** 2, 0));
