// Installs the Python packages of the recipes in docs/library.md into a cached venv, and prints its interpreter's path.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';

const PACKAGES = ['litellm==1.117.1', 'langchain==1.7.2', 'langchain-openai==1.8.11'];

const isWindows = process.platform === 'win32';
const venvDirectory = join(
  envPaths('headroom-ts', { suffix: '' }).cache,
  `python-${hash('sha256', PACKAGES.join()).slice(0, 8)}`,
);
const markerFile = join(venvDirectory, 'complete');

export const pythonExecutable = join(venvDirectory, isWindows ? 'Scripts/python.exe' : 'bin/python');
export const isInstalled = existsSync(markerFile);

if (process.argv[1] === import.meta.filename) {
  if (!isInstalled) {
    execFileSync(isWindows ? 'python' : 'python3', ['-m', 'venv', '--clear', venvDirectory], { stdio: 'inherit' });
    execFileSync(pythonExecutable, ['-m', 'pip', 'install', '--quiet', '--no-compile', ...PACKAGES], {
      stdio: 'inherit',
    });
    writeFileSync(markerFile, '');
  }
  console.log(pythonExecutable);
}
