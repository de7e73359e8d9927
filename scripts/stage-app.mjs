// Stages the desktop app's files for this platform and architecture: node scripts/stage-app.mjs [DIRECTORY]
import { execSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FILES = ['dist/desktop', 'dist/main', 'dist/renderer', 'models', 'resources', 'LICENSE', 'package-lock.json'];

const stagingDirectory = process.argv[2] ?? 'release/app';
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const { name, version, description, license, type, dependencies, peerDependencies } = manifest;

for (const file of [...FILES, 'node_modules']) rmSync(join(stagingDirectory, file), { recursive: true, force: true });
for (const file of FILES) cpSync(file, join(stagingDirectory, file), { recursive: true });
const app = {
  name,
  version,
  description,
  license,
  type,
  main: 'dist/desktop/index.js',
  desktopName: 'headroom-app.desktop',
  // A deb package requires these fields.
  author: 'The Headroom contributors',
  homepage: manifest.homepage ?? 'https://headroom.invalid',
  // Optional peers are included, because they cannot be added to an installed app.
  dependencies: { ...dependencies, ...peerDependencies },
};
writeFileSync(join(stagingDirectory, 'package.json'), JSON.stringify(app, null, 2));
// The copied lock file pins every package to the tested version.
execSync('npm install --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error', {
  cwd: stagingDirectory,
  stdio: 'inherit',
});

function pruneDirectory(directory, isKept) {
  const path = join(stagingDirectory, 'node_modules', directory);
  for (const entry of readdirSync(path)) if (!isKept(entry)) rmSync(join(path, entry), { recursive: true });
}

const { platform, arch } = process;
pruneDirectory('better-sqlite3/prebuilds', (entry) => entry.startsWith(`${platform}-${arch}`));
pruneDirectory('onnxruntime-node/bin/napi-v6', (entry) => entry === platform);
pruneDirectory(`onnxruntime-node/bin/napi-v6/${platform}`, (entry) => entry === arch);
