const BAR_WIDTH = 30;

type ProgressCallback = (completed: number, total: number) => void;

/** Draws a progress bar on standard error while `task` runs, if it is a TTY. Uses no escape codes. */
export async function withProgressBar<Value>(
  label: string,
  task: (reportProgress: ProgressCallback) => Promise<Value>,
): Promise<Value> {
  if (!process.stderr.isTTY) return task(() => {});
  let lastLine = '';
  const reportProgress: ProgressCallback = (completed, total) => {
    const percent = Math.floor((100 * completed) / (total || 1));
    const bar = '█'.repeat(Math.round((BAR_WIDTH * percent) / 100)).padEnd(BAR_WIDTH, '░');
    const line = `${label} ${bar} ${percent}%`;
    if (line !== lastLine) process.stderr.write(`\r${line}`);
    lastLine = line;
  };
  return task(reportProgress).finally(() => process.stderr.write(`\r${' '.repeat(lastLine.length)}\r`));
}
