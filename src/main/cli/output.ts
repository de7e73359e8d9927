import { getSystemErrorMap } from 'node:util';
import { getErrorCode, getErrorMessage, isOperationalError } from '../../core/errors.ts';
import { rewriteCliCommands } from '../platform/cli-command.ts';

// A downstream reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => (getErrorCode(error) === 'EPIPE' ? process.exit() : reportCliError(error)));
// A full disk or a closed terminal must not terminate the service, and the error cannot be reported anywhere.
process.stderr.on('error', () => {});

export const printLine = (text: string): void => void process.stdout.write(`${text}\n`);
export const printJson = (value: unknown): void => printLine(JSON.stringify(value, null, 2));
/** Writes to standard error, so that standard output contains only the command's result. */
export const printNotice = (text: string): void => void process.stderr.write(`headroom: ${rewriteCliCommands(text)}\n`);

/** Prints `value` as JSON if the `json` flag is set, and otherwise through `formatText`. */
export function printResult<Value>(
  { json }: { json?: boolean },
  value: Value,
  formatText: (value: Value) => string,
): void {
  if (json) printJson(value);
  else printLine(formatText(value));
}

/** Prints one line for a user or system error, and a stack trace only for a bug. Sets exit code 1. */
export function reportCliError(error: unknown): void {
  if (!(error instanceof Error)) printNotice(getErrorMessage(error));
  else printNotice(isOperationalError(error) ? (formatFileError(error) ?? error.message) : `${error.stack}`);
  process.exitCode = 1;
}

/** Replaces system error messages that would mislead. */
const MESSAGE_BY_ERROR_CODE: Record<string, string> = {
  EISDIR: 'it is a directory, not a file',
  EEXIST: 'a file of that name already exists',
};

/** Formats a file system error with the target path, not that of the temporary file of an atomic write. */
function formatFileError({ code = '', errno = 0, path }: NodeJS.ErrnoException): string | undefined {
  const cause = MESSAGE_BY_ERROR_CODE[code] ?? getSystemErrorMap().get(errno)?.[1];
  return path && cause && `Cannot use ${path.replace(/\.\d+\.tmp$/, '')}: ${cause}.`;
}
