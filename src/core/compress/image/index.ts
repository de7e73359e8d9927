import { decodeImage, resizeImage } from './codec.ts';
import {
  computeImageTokens,
  estimateTextAndImageTokens,
  findImageBillingRule,
  type ImageBillingRule,
  snapScaleToPatches,
} from './cost.ts';
import { estimateLetterHeight } from './letter-height.ts';
import { detectTextGrid, type TextGrid } from './text-grid.ts';
import type { ImageCandidate, ImageCompressionJob, ImageCompressionOutput, ImageSize } from './types.ts';

/** The lower limit of `estimateLetterHeight` after downscaling. It corresponds to a font size of about 10 pixels. */
const MIN_LETTER_HEIGHT_PIXELS = 6.5;
const MIN_LONG_EDGE_PIXELS = 768;
/** The character width in a cropped image. Removing the margins offsets the cost of larger letters. */
const CROPPED_PITCH_PIXELS = 8;

/**
 * Returns the OCR text of `picture`, or else the cheaper of a cropped and a downscaled copy. This module loads sharp,
 * which is native code, so call it in a subprocess.
 */
export async function compressImage({
  picture,
  model,
  allowOcr,
}: ImageCompressionJob): Promise<ImageCompressionOutput> {
  const billing = findImageBillingRule(model);
  if (!billing) return { skipped: 'no-gain' };
  const decoded = await decodeImage(picture).catch(() => undefined);
  if (!decoded) return { skipped: 'unreadable' };
  const { image, grayscale, format } = decoded;
  const original = { width: grayscale.width, height: grayscale.height };
  const letterHeight = estimateLetterHeight(grayscale);
  const grid = allowOcr && letterHeight ? detectTextGrid(grayscale, letterHeight) : undefined;
  const text = grid && (await tryTranscribe(grid));
  // Text is preferred even if a crop is cheaper, because the model can quote it exactly.
  if (text && estimateCandidateTokens(text, billing) <= computeImageTokens(original, billing) / 2)
    return { original, ...text };

  const candidates: ImageCandidate[] = [];
  const scale = snapScaleToPatches(computeMinScale(original, letterHeight), original, billing);
  if (scale < 1) candidates.push({ outputImage: await resizeImage(image.clone(), original, scale, format) });
  if (grid) {
    const outputImage = await resizeImage(
      image.extract(grid.area),
      grid.area,
      Math.min(1, CROPPED_PITCH_PIXELS / grid.pitch),
      format,
    );
    candidates.push({ outputImage, isCropped: true });
  }
  const [cheapest] = candidates.sort(
    (a, b) => estimateCandidateTokens(a, billing) - estimateCandidateTokens(b, billing),
  );
  return cheapest ? { original, ...cheapest } : { skipped: 'no-gain' };
}

const computeMinScale = ({ width, height }: ImageSize, letterHeight = Infinity): number =>
  Math.max(MIN_LONG_EDGE_PIXELS / Math.max(width, height), MIN_LETTER_HEIGHT_PIXELS / letterHeight);

/** Resolves to `undefined` if tesseract.js is not installed or OCR fails. */
const tryTranscribe = (grid: TextGrid): Promise<ImageCandidate | undefined> =>
  import('./transcribe.ts').then(({ transcribeTextGrid }) => transcribeTextGrid(grid)).catch(() => undefined);

const estimateCandidateTokens = ({ lines = [], outputImage }: ImageCandidate, billing: ImageBillingRule): number =>
  estimateTextAndImageTokens(lines.map(({ text }) => text).join('\n'), outputImage, billing);
