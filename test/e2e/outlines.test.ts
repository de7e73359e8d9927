import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { findLanguageByExtension } from '../../src/core/compress/code/languages.ts';
import { findSyntaxErrors, withSyntaxTree } from '../../src/core/compress/code/syntax.ts';
import { loadTokenCounter } from '../../src/core/tokens/count.ts';
import { compressSample, createReadCall } from '../support/compress.ts';
import { createTempDirectory } from '../support/service.ts';

const runShell = (command, cwd) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

function runInTempDirectory(command) {
  const directory = createTempDirectory();
  runShell(command, directory);
  return directory;
}

/** For each extension: a directory of real source files, and the language's parser if it can read stdin. */
const PACKAGES = [
  [
    'py',
    () => runShell('python3 -c "import email; print(email.__path__[0])"'),
    'python3 -c "import ast, sys; ast.parse(sys.stdin.read())"',
  ],
  ['js', () => 'node_modules/fastify/lib/', 'node --check'],
  ['ts', () => 'node_modules/openai/src/lib/'],
  ['go', () => `${runShell('go env GOROOT')}/src/encoding`, 'gofmt -e'],
  [
    'rs',
    () => `${runInTempDirectory('cargo init --name sample && cargo add regex-syntax@0.8 && cargo vendor')}/vendor`,
    'rustfmt --edition 2021',
  ],
  [
    'java',
    () => runInTempDirectory('unzip -q "$(find /usr/lib/jvm -name src.zip -type f | head -1)" "java.net.http/*"'),
  ],
  ['c', () => '/usr/share/doc/zlib1g-dev/examples'],
  ['cc', () => '/usr/src/googletest/googletest/src'],
];

it.each(PACKAGES)(
  'outlines of real .%s files save 60% of tokens and add no syntax error',
  async (extension, getSourceDirectory, parser) => {
    const files = runShell(`find "${getSourceDirectory()}" -name "*.${extension}" -size +8k | sort | head -12`).split(
      '\n',
    );
    const countTokens = await loadTokenCounter();
    const countSyntaxErrors = (text, file) =>
      withSyntaxTree(text, findLanguageByExtension(file), (root) => findSyntaxErrors(root).length);
    let [tokensBefore, tokensAfter] = [0, 0];
    for (const file of files) {
      const source = readFileSync(file, 'utf8');
      const { text, kind } = await compressSample(source, {
        call: createReadCall(file),
        level: 'aggressive',
        isRequested: true,
      });
      // A file that is not outlined may have back-references, which are not code.
      if (kind === 'code') {
        expect(await countSyntaxErrors(text, file), file).toBeLessThanOrEqual(await countSyntaxErrors(source, file));
        if (typeof parser === 'string') execSync(parser, { input: text, stdio: 'pipe' });
      }
      tokensBefore += countTokens(source);
      tokensAfter += countTokens(text);
    }
    expect(files.length).toBeGreaterThan(3);
    expect(1 - tokensAfter / tokensBefore).toBeGreaterThanOrEqual(0.6);
  },
);
