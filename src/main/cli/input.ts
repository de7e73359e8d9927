import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { HeadroomError } from '../../core/errors.ts';

/** Returns `undefined` for `-`, which means standard input. */
export const parseFileOperand = (operand: string | undefined): string | undefined =>
  operand === '-' ? undefined : operand;

/** Reads `file` as UTF-8, or standard input if `file` is undefined. */
export async function readInputText(file: string | undefined): Promise<string> {
  if (!file && process.stdin.isTTY) throw new HeadroomError('invalid_request', 'Name a file, or pipe text in.');
  // Some read errors, such as EISDIR, do not include the path.
  const bytes = await (file ? readFile(file) : buffer(process.stdin)).catch((error) => {
    throw Object.assign(error, { path: file });
  });
  if (!isUtf8(bytes)) throw new HeadroomError('invalid_request', `${file ?? 'The input'} is not UTF-8 text.`);
  return bytes.toString();
}
