import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { resolveGrammarPath } from '../../core/compress/code/grammar.ts';
import { CODE_LANGUAGES } from '../../core/compress/code/languages.ts';
import { HeadroomError } from '../../core/errors.ts';
import { OUTPUT_SHAPER_PROMPTS } from '../../core/extras/output-shaper.ts';
import { resolveDistPath, resolveResourcePath } from '../platform/build-info.ts';
import { quoteShellArgument } from '../platform/cli-command.ts';
import { readFileIfExists, removeEmptyDirectories } from '../platform/files.ts';
import { writeInstructionBlock } from '../platform/instruction-files.ts';
import { buildSkillExamples } from './examples.ts';

const SCRIPT_PATH = 'scripts/headroom.mjs';
/** A project may already have these files, so the rules are written to them as a marked block. */
const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];
const BLOCK_NAME = 'headroom:skill';

const FRONT_MATTER = `---
name: headroom
description: Shortens long tool output (JSON, logs, test runs, search hits, source code, message histories) before it enters the context, and keeps each original retrievable. Use it before running a command or reading a file that may print more than about 50 lines.
license: Apache-2.0
---
`;

type FileMap = Record<string, string | Buffer>;

function readFileTree(directory: string, prefix = ''): FileMap {
  const files: FileMap = {};
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const [path, name] = [join(directory, entry.name), prefix + entry.name];
    Object.assign(files, entry.isDirectory() ? readFileTree(path, `${name}/`) : { [name]: readFileSync(path) });
  }
  return files;
}

async function buildSkillFiles(scriptPath: string): Promise<{ files: FileMap; rules: string }> {
  const { 'rules.md': template = '', ...staticFiles } = readFileTree(resolveResourcePath('skill'));
  const rules = template
    .toString()
    .replaceAll('{{script}}', () => scriptPath)
    .replace('{{shaping}}', OUTPUT_SHAPER_PROMPTS[2]);
  const prompts = Object.entries(OUTPUT_SHAPER_PROMPTS).map(([level, prompt]) => [
    `prompts/L${level}.md`,
    `${prompt}\n`,
  ]);
  const grammars = CODE_LANGUAGES.map(({ grammar }) => [
    `scripts/grammars/${grammar}.wasm.gz`,
    gzipSync(readFileSync(resolveGrammarPath(grammar))),
  ]);
  const files: FileMap = {
    'SKILL.md': `${FRONT_MATTER}\n${rules}`,
    'examples.md': await buildSkillExamples(),
    ...staticFiles,
    ...readFileTree(resolveDistPath('main/skill'), 'scripts/'),
    ...Object.fromEntries([...prompts, ...grammars]),
  };
  return { files, rules };
}

const hasHeadroomManifest = (directory: string): boolean =>
  /^name: headroom\r?$/m.test(readFileIfExists(join(directory, 'SKILL.md')) ?? '');

export const containsSkill = (directory: string): boolean =>
  hasHeadroomManifest(directory) && existsSync(join(directory, SCRIPT_PATH));

/** Writes the skill to `directory`, and returns the file names. The rules refer to it as `referencePath`. */
export async function exportSkill(directory: string, referencePath: string): Promise<string[]> {
  const { files, rules } = await buildSkillFiles(
    referencePath ? quoteShellArgument(join(referencePath, SCRIPT_PATH)) : SCRIPT_PATH,
  );
  const conflictingFile = hasHeadroomManifest(directory)
    ? undefined
    : Object.keys(files).find((name) => existsSync(join(directory, name)));
  if (conflictingFile) {
    const message = `${join(directory, conflictingFile)} already exists. Choose another directory.`;
    throw new HeadroomError('invalid_request', message);
  }

  mkdirSync(directory, { recursive: true });
  for (const name of INSTRUCTION_FILES) writeInstructionBlock(join(directory, name), BLOCK_NAME, rules);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content, { mode: name === SCRIPT_PATH ? 0o755 : 0o644 });
  }
  return [...INSTRUCTION_FILES, ...Object.keys(files)].sort();
}

/** Removes the exported files from `directory`, and keeps anything that the user added. */
export async function removeSkill(directory: string): Promise<void> {
  const paths = Object.keys((await buildSkillFiles(SCRIPT_PATH)).files).map((name) => join(directory, name));
  for (const path of INSTRUCTION_FILES.map((name) => join(directory, name))) {
    if (writeInstructionBlock(path, BLOCK_NAME, undefined) && !readFileIfExists(path)?.trim()) paths.push(path);
  }
  for (const path of paths) rmSync(path, { force: true });
  removeEmptyDirectories([...paths.map(dirname), dirname(directory)]);
}
