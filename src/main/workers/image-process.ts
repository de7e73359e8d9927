// Entry point of the image compression subprocess.
import type { ImageCompressionJob } from '../../core/compress/image/types.ts';
import { handleSubprocessTasks } from '../../core/util/subprocess.ts';

handleSubprocessTasks(async (job: ImageCompressionJob) => {
  // Imported here, so that a missing optional package is reported to the parent.
  const { compressImage } = await import('../../core/compress/image/index.ts');
  return compressImage(job);
});
