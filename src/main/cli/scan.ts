import { HeadroomError } from '../../core/errors.ts';
import type { WorkerTaskOutput } from '../workers/entry.ts';
import type { ScanInput, ScanTaskName } from '../workers/scan-runner.ts';
import { withProgressBar } from './progress.ts';

const REDRAW_INTERVAL_MS = 100;

/** Runs the transcript task `name` with a progress bar, and returns its report. */
export async function scanTranscripts<Name extends ScanTaskName>(
  name: Name,
  input: ScanInput<Name>,
): Promise<WorkerTaskOutput<Name>> {
  const runner = (await import('../workers/scan-runner.ts')).createScanRunner(name);
  const outcome = await withProgressBar('Replaying', (reportProgress) => {
    const redrawTimer = setInterval(() => reportProgress(runner.getProgress(), 1), REDRAW_INTERVAL_MS);
    return runner.run(input).finally(() => clearInterval(redrawTimer));
  });
  await runner.close();
  if (outcome.state === 'failed') throw new HeadroomError('invalid_request', outcome.message);
  return outcome.report;
}
