import type { EncodedImage } from '../../tool-call/types.ts';

export interface ImageSize {
  width: number;
  height: number;
}

export interface ImageCompressionJob {
  picture: EncodedImage;
  /** Selects the billing rule. */
  model: string;
  /** Whether OCR text may replace the image. */
  allowOcr: boolean;
}

export interface OcrLine {
  text: string;
  /** Whether `text` may be misrecognized, in which case the line is also sent as an image. */
  isUncertain: boolean;
}

/** A compressed image, before the pipeline formats its markers. */
export interface CompressedImage {
  original: ImageSize;
  /** The OCR text. Absent if the image was only resized. */
  lines?: OcrLine[];
  /** Whether blank margins were removed. */
  isCropped?: boolean;
  /** The resized image or, if `lines` is set, an image of the uncertain lines. */
  outputImage?: EncodedImage & ImageSize;
}

/** One possible compressed form of an image. */
export type ImageCandidate = Omit<CompressedImage, 'original'>;

export type ImageCompressionOutput = CompressedImage | { skipped: 'no-gain' | 'unreadable' };

/** One luminance byte per pixel, in row-major order. */
export interface GrayscaleImage extends ImageSize {
  pixels: Uint8Array;
}
