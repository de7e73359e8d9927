import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { createWorker, OEM, PSM } from 'tesseract.js';
import { findRowsWithConfusables } from './confusables.ts';
import type { TextGrid, TextGridRow } from './text-grid.ts';
import type { OcrLine } from './types.ts';

/** The character width at which Tesseract is most accurate. */
const OCR_PITCH_PIXELS = 20;
const MARGIN_PIXELS = 12;
/** Below this confidence, a word often has 0 for O, or 1 for l. */
const MIN_CONFIDENCE = 80;
/** Words that are misrecognized at any confidence: hashes, and letters next to digits other than a unit suffix. */
const AMBIGUOUS_ALPHANUMERIC = /\b[\da-flo]{7,}\b|[a-z]\d|\d(?!(m?s|[kmg]i?b?)\b)[a-z]/i;

const isUncertainWord = ({ text, confidence }: { text: string; confidence: number }): boolean =>
  confidence < MIN_CONFIDENCE || AMBIGUOUS_ALPHANUMERIC.test(text);

/**
 * Recognizes the text of each row. Tesseract drops underscores and inserts spaces with full confidence, so a row is
 * certain only if it also has one character per non-empty cell. Spacing is taken from the cell indexes.
 */
export async function recognizeRows(grid: TextGrid): Promise<OcrLine[]> {
  const words = await recognizeWords(grid);
  const indent = Math.min(...grid.rows.flatMap(({ cells }) => cells.slice(0, 1)));
  const getRowWords = ({ top, bottom }: TextGridRow) => words.filter(({ y }) => y >= top && y < bottom);
  const rowCharacters = grid.rows.map((row) => [row, getRowWords(row).flatMap(({ text }) => [...text])] as const);
  const alignedRows = new Map(rowCharacters.filter(([{ cells }, characters]) => characters.length === cells.length));
  const confusableRows = findRowsWithConfusables(grid, alignedRows);
  return grid.rows.map((row) => {
    const [rowWords, characters, { cells }] = [getRowWords(row), alignedRows.get(row), row];
    if (!characters) return { text: rowWords.map(({ text }) => text).join(' '), isUncertain: true };
    const paddings = cells.map((cell, index) => ' '.repeat(cell - (cells[index - 1] ?? indent - 1) - 1));
    const text = characters.map((character, index) => paddings[index] + character).join('');
    return { text, isUncertain: cells.length < 2 || confusableRows.has(row) || rowWords.some(isUncertainWord) };
  });
}

async function recognizeWords({ ink: { pixels, width, height }, pitch, area }: TextGrid) {
  const zoom = OCR_PITCH_PIXELS / pitch;
  const page = await sharp(pixels, { raw: { width, height, channels: 1 } })
    .extract(area)
    .resize(Math.round(area.width * zoom))
    .extend({
      top: MARGIN_PIXELS,
      bottom: MARGIN_PIXELS,
      left: MARGIN_PIXELS,
      right: MARGIN_PIXELS,
      background: 'white',
    })
    .png({ compressionLevel: 0 })
    .toBuffer();
  // Without a local `langPath`, tesseract.js downloads the language data.
  const languageDirectory = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
  const worker = await createWorker('eng', OEM.LSTM_ONLY, {
    langPath: join(languageDirectory, '4.0.0_best_int'),
    cacheMethod: 'none',
  });
  try {
    await worker.setParameters({ tessedit_pageseg_mode: PSM.SINGLE_BLOCK, user_defined_dpi: '300' });
    const { blocks } = (await worker.recognize(page, {}, { text: false, blocks: true })).data;
    return (blocks ?? [])
      .flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines))
      .flatMap(({ words, bbox }) => {
        const y = area.top + ((bbox.y0 + bbox.y1) / 2 - MARGIN_PIXELS) / zoom;
        return words.map(({ text, confidence }) => ({ text, confidence, y }));
      });
  } finally {
    await worker.terminate();
  }
}
