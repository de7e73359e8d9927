import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeadroomError } from '../../../core/errors.ts';
import { hashText } from '../../../core/util/hash.ts';
import { writeFileAtomically } from '../../platform/files.ts';

const CACHE_DIRECTORY = '.headroom-cache';
const SHA256_DIGITS = 64;

/** Writes `text` to a file named by its SHA-256, and returns the path. A marker's hash is a prefix of that name. */
export function writeOriginalFile(text: string): string {
  const file = join(CACHE_DIRECTORY, `${hashText(text, SHA256_DIGITS)}.txt`);
  if (mkdirSync(CACHE_DIRECTORY, { recursive: true, mode: 0o700 }))
    writeFileSync(join(CACHE_DIRECTORY, '.gitignore'), '*\n');
  writeFileAtomically(file, text);
  return file;
}

export function readOriginalFile(hash: string): string {
  const hashPrefix = hash.toLowerCase().replace(/^hash=/, '');
  const names = /^[0-9a-f]{8,}$/.test(hashPrefix) && existsSync(CACHE_DIRECTORY) ? readdirSync(CACHE_DIRECTORY) : [];
  const name = names.find((fileName) => fileName.startsWith(hashPrefix) && fileName.endsWith('.txt'));
  if (!name)
    throw new HeadroomError('not_found', `${CACHE_DIRECTORY} in ${process.cwd()} holds no original with that hash.`);
  return readFileSync(join(CACHE_DIRECTORY, name), 'utf8');
}
