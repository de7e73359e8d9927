import type { ImageCompressionJob, ImageCompressionOutput } from '../../../core/compress/image/types.ts';
import { getErrorMessage, HeadroomError } from '../../../core/errors.ts';
import { createSerialQueue } from '../../../core/util/async.ts';
import { Subprocess } from '../../../core/util/subprocess.ts';
import { resolveDistPath } from '../../platform/build-info.ts';

const IMAGE_TIMEOUT_MS = 20_000;

const enqueue = createSerialQueue();
const subprocess = new Subprocess<ImageCompressionJob, ImageCompressionOutput>(
  resolveDistPath('main/image-process.js'),
);

/**
 * Compresses one image at a time, each in a new subprocess.
 * A decoder crash then interrupts no stream, and the pixel buffers are returned to the OS.
 */
export const compressImageInSubprocess = (job: ImageCompressionJob): Promise<ImageCompressionOutput> =>
  enqueue(async () => {
    try {
      return await subprocess.run(job, IMAGE_TIMEOUT_MS);
    } catch (error) {
      const message = getErrorMessage(error);
      const reason = /find package 'sharp'/.test(message) ? 'run `npm install sharp` beside Headroom' : message;
      throw new HeadroomError('service', `An image could not be compressed: ${reason}.`);
    } finally {
      subprocess.close();
    }
  });
