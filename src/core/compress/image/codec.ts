import sharp, { type Sharp } from 'sharp';
import type { EncodedImage } from '../../tool-call/types.ts';
import { scaleSize } from './cost.ts';
import type { GrayscaleImage, ImageSize } from './types.ts';

const MAX_PIXEL_COUNT = 25_000_000;
const SUPPORTED_FORMATS = ['png', 'jpeg', 'webp'] as const;
type ImageFormat = (typeof SUPPORTED_FORMATS)[number];

/** Rejects if the image is corrupt, animated, larger than `MAX_PIXEL_COUNT` or not in `SUPPORTED_FORMATS`. */
export async function decodeImage({
  data,
}: EncodedImage): Promise<{ image: Sharp; grayscale: GrayscaleImage; format: ImageFormat }> {
  const image = sharp(Buffer.from(data, 'base64'), { limitInputPixels: MAX_PIXEL_COUNT, autoOrient: true });
  const { format: detectedFormat, pages = 1 } = await image.metadata();
  const format = SUPPORTED_FORMATS.find((supported) => supported === detectedFormat);
  if (!format || pages > 1) {
    throw new Error(`Expected one ${SUPPORTED_FORMATS.join(', ')} frame, got ${pages} in format ${detectedFormat}.`);
  }
  const flattened = image.clone().flatten({ background: 'white' }).greyscale();
  const { data: pixels, info } = await flattened.raw().toBuffer({ resolveWithObject: true });
  return { image, format, grayscale: { pixels, width: info.width, height: info.height } };
}

export async function resizeImage(
  image: Sharp,
  sourceSize: ImageSize,
  scale: number,
  format: ImageFormat,
): Promise<EncodedImage & ImageSize> {
  const size = scaleSize(sourceSize, scale);
  const options = format === 'png' ? {} : { quality: 90 };
  const bytes = await image
    .resize({ ...size, fit: 'fill' })
    .toFormat(format, options)
    .toBuffer();
  return { ...size, mediaType: `image/${format}`, data: bytes.toString('base64') };
}
