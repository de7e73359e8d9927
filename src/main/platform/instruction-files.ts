import { isUtf8 } from 'node:buffer';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { HeadroomError } from '../../core/errors.ts';
import { setMarkdownBlock } from '../../core/text/markdown-block.ts';
import { writeFileAtomically } from './files.ts';

/** Returns the name of the project file from which `agent` reads its instructions. */
export const getInstructionFileName = (agent: string): string =>
  ({ claude: 'CLAUDE.md', gemini: 'GEMINI.md' })[agent] ?? 'AGENTS.md';

/** Sets the marked block `name` in `path` to `body`, or removes it if `body` is `undefined`. Returns `true` if the file changed. */
export function writeInstructionBlock(path: string, name: string, body: string | undefined): boolean {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.of();
  if (!isUtf8(bytes)) throw new HeadroomError('invalid_request', `${path} is not UTF-8 text, so it was not modified.`);
  const currentText = bytes.toString();
  const updatedText = setMarkdownBlock(currentText, name, body);
  if (updatedText === currentText) return false;
  // A new project file gets the default permissions instead of 0600.
  appendFileSync(path, '');
  writeFileAtomically(path, updatedText);
  return true;
}
