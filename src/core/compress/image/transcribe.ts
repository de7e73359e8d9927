import sharp from 'sharp';
import { resizeImage } from './codec.ts';
import { recognizeRows } from './ocr.ts';
import type { TextGrid, TextGridRow } from './text-grid.ts';
import type { ImageCandidate, OcrLine } from './types.ts';

const MIN_CERTAIN_ROWS = 3;
/** Above this ratio of uncertain rows, the image is not text that OCR can recognize. */
const MAX_UNCERTAIN_ROW_RATIO = 0.5;
/** The character width in the image of the uncertain rows. */
const STRIP_PITCH_PIXELS = 10;
const ROW_GAP_PIXELS = 6;

/** Returns the OCR text of `grid` plus an image of its uncertain rows, or `undefined` if too few rows are certain. */
export async function transcribeTextGrid(grid: TextGrid): Promise<ImageCandidate | undefined> {
  const lines = await recognizeRows(grid);
  const uncertainRows = grid.rows.filter((_, index) => lines[index]?.isUncertain);
  if (
    lines.length - uncertainRows.length < MIN_CERTAIN_ROWS ||
    uncertainRows.length > MAX_UNCERTAIN_ROW_RATIO * lines.length
  )
    return undefined;
  return {
    lines: insertBlankLines(lines, grid.rows),
    outputImage: uncertainRows.length > 0 ? await renderRowStrip(grid, uncertainRows) : undefined,
  };
}

function insertBlankLines(lines: readonly OcrLine[], rows: readonly TextGridRow[]): OcrLine[] {
  const rowSpacings = rows.map(({ top }, index) => top - (rows[index - 1]?.top ?? top));
  const lineSpacing = rowSpacings.slice(1).sort((a, b) => a - b)[rowSpacings.length >> 2] ?? Infinity;
  return lines.flatMap((line, index) => {
    const blankLineCount = Math.max(0, Math.round((rowSpacings[index] ?? 0) / lineSpacing) - 1);
    return [...Array.from({ length: blankLineCount }, () => ({ text: '', isUncertain: false })), line];
  });
}

function renderRowStrip({ ink: { pixels, width }, pitch, area: textArea }: TextGrid, rows: readonly TextGridRow[]) {
  const gap = Buffer.alloc(ROW_GAP_PIXELS * width, 255);
  const stacked = Buffer.concat([
    gap,
    ...rows.flatMap(({ top, bottom }) => [pixels.subarray(top * width, bottom * width), gap]),
  ]);
  const height = stacked.length / width;
  const area = { ...textArea, top: 0, height };
  const strip = sharp(stacked, { raw: { width, height, channels: 1 } }).extract(area);
  return resizeImage(strip, area, Math.min(1, STRIP_PITCH_PIXELS / pitch), 'png');
}
