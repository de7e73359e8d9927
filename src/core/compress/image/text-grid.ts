import type { GrayscaleImage, ImageSize } from './types.ts';

/** The luminance difference from the background above which a pixel is ink (foreground). */
const INK_THRESHOLD = 40;
const MARGIN_PIXELS = 6;
/** The minimum strength of the dominant horizontal period. Proportional text and graphics are well below it. */
const MIN_PERIODICITY = 0.16;
/** The range of the pitch (character width), as a multiple of the letter height. */
const [MIN_PITCH_RATIO, MAX_PITCH_RATIO] = [0.7, 1.5];
/** Ink within this many pitches of a cell's center cannot belong to a neighboring cell. */
const MAX_CELL_CENTER_DISTANCE = 0.25;
/** Vertical limits, as multiples of the pitch. */
const MAX_ROW_HEIGHT_PITCHES = 2.6;
const MIN_ROW_HEIGHT_PITCHES = 0.4;
const MAX_LINE_SPACING_PITCHES = 3;
/** The ratio of rows that must directly follow the previous row. A chart's labels and marks are farther apart. */
const MIN_ADJACENT_ROW_RATIO = 0.5;

/** The pixel rows [`top`, `bottom`). */
interface PixelBand {
  top: number;
  bottom: number;
}

/** One line of text. */
export interface TextGridRow extends PixelBand {
  /** The indexes of the character cells that contain ink. */
  cells: number[];
}

/** The layout of monospaced text: the number and positions of the characters in each line, found without OCR. */
export interface TextGrid {
  /** The image normalized to dark text on a white background. */
  ink: GrayscaleImage;
  /** The character width in pixels. */
  pitch: number;
  /** The x coordinate of the center of cell 0. */
  originX: number;
  /** The bounding box of the ink, plus a margin. */
  area: ImageSize & { left: number; top: number };
  rows: TextGridRow[];
}

/** Returns `undefined` unless `image` contains only monospaced text on a plain background. */
export function detectTextGrid(image: GrayscaleImage, letterHeight: number): TextGrid | undefined {
  const ink = normalizeBackground(image);
  const columnInkCounts = countInkByColumn(ink, 0, ink.height);
  const { pitch, originX, strength } = findDominantPeriod(columnInkCounts, letterHeight);
  if (strength < MIN_PERIODICITY) return undefined;
  const bands = findInkBands(ink, pitch);
  if (bands.some((band) => getBandHeight(band) > MAX_ROW_HEIGHT_PITCHES * pitch)) return undefined;
  const adjacentBands = bands.filter(
    ({ top }, index) => top - (bands[index - 1]?.top ?? -Infinity) <= MAX_LINE_SPACING_PITCHES * pitch,
  );
  if (adjacentBands.length < MIN_ADJACENT_ROW_RATIO * bands.length) return undefined;
  const rows = bands.map((band) => {
    const cells = new Set<number>();
    for (const [x, inkCount] of countInkByColumn(ink, band.top, band.bottom).entries()) {
      const cellPosition = (x - originX) / pitch;
      if (inkCount > 0 && Math.abs(cellPosition - Math.round(cellPosition)) <= MAX_CELL_CENTER_DISTANCE)
        cells.add(Math.round(cellPosition));
    }
    return { ...band, cells: [...cells] };
  });
  const [left, width] = addMargin(
    columnInkCounts.findIndex(Boolean),
    columnInkCounts.findLastIndex(Boolean) + 1,
    ink.width,
  );
  const [top, height] = addMargin(rows[0]?.top ?? 0, rows.at(-1)?.bottom ?? 0, ink.height);
  return { ink, pitch, originX, rows, area: { left, top, width, height } };
}

function addMargin(start: number, end: number, limit: number): [start: number, length: number] {
  const from = Math.max(0, start - MARGIN_PIXELS);
  return [from, Math.min(limit, end + MARGIN_PIXELS) - from];
}

function normalizeBackground(image: GrayscaleImage): GrayscaleImage {
  const histogram = new Uint32Array(256);
  for (const luminance of image.pixels) histogram[luminance] = (histogram[luminance] ?? 0) + 1;
  const background = histogram.indexOf(Math.max(...histogram));
  return { ...image, pixels: image.pixels.map((luminance) => 255 - Math.abs(luminance - background)) };
}

const isInk = (luminance = 255): boolean => luminance < 255 - INK_THRESHOLD;

/** Counts the ink pixels of each column in the pixel rows [`top`, `bottom`). */
function countInkByColumn({ pixels, width }: GrayscaleImage, top: number, bottom: number): Uint32Array {
  const columnInkCounts = new Uint32Array(width);
  for (let offset = top * width; offset < bottom * width; offset++) {
    if (isInk(pixels[offset])) columnInkCounts[offset % width] = (columnInkCounts[offset % width] ?? 0) + 1;
  }
  return columnInkCounts;
}

/** Finds the strongest period of `columnInkCounts` and the position of one peak, with a Fourier sum. */
function findDominantPeriod(columnInkCounts: Uint32Array, letterHeight: number) {
  const total = columnInkCounts.reduce((sum, inkCount) => sum + inkCount, 0);
  let best = { pitch: 0, originX: 0, strength: 0 };
  // Each step shifts the last column by a tenth of a cell.
  for (
    let pitch = MIN_PITCH_RATIO * letterHeight;
    pitch < MAX_PITCH_RATIO * letterHeight;
    pitch += pitch ** 2 / 10 / columnInkCounts.length
  ) {
    const angularFrequency = (2 * Math.PI) / pitch;
    const real = columnInkCounts.reduce((sum, inkCount, x) => sum + inkCount * Math.cos(angularFrequency * x), 0);
    const imaginary = columnInkCounts.reduce((sum, inkCount, x) => sum + inkCount * Math.sin(angularFrequency * x), 0);
    const strength = Math.hypot(real, imaginary) / total;
    if (strength > best.strength) best = { pitch, originX: Math.atan2(imaginary, real) / angularFrequency, strength };
  }
  return best;
}

/** Finds the runs of pixel rows that contain ink. Thin runs (underscores, dots on letters) merge into a nearby run. */
function findInkBands({ pixels, width, height }: GrayscaleImage, pitch: number): PixelBand[] {
  const runs: PixelBand[] = [];
  for (let y = 0; y < height; y++) {
    if (!pixels.subarray(y * width, (y + 1) * width).some(isInk)) continue;
    const last = runs.at(-1);
    if (last?.bottom === y) last.bottom++;
    else runs.push({ top: y, bottom: y + 1 });
  }
  const minRowHeight = MIN_ROW_HEIGHT_PITCHES * pitch;
  const bands: PixelBand[] = [];
  for (const run of runs) {
    const last = bands.at(-1);
    const shouldMerge =
      last &&
      run.top - last.bottom <= minRowHeight &&
      Math.min(getBandHeight(last), getBandHeight(run)) <= minRowHeight;
    if (shouldMerge) last.bottom = run.bottom;
    else bands.push(run);
  }
  return bands;
}

const getBandHeight = ({ top, bottom }: PixelBand): number => bottom - top;
