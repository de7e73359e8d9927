import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { resolveDistPath } from '../../src/main/platform/build-info.ts';
import { runPackagedSmokeTest } from '../support/packaged.ts';
import { createTempDirectory } from '../support/service.ts';

// electron-builder packages the app with a stub Electron binary that runs this Node. Electron 46 embeds Node 26.
describe.runIf(process.platform === 'linux')('the desktop package', () => {
  let tempDirectory;
  let unpackedDirectory;
  const resolveAppPath = (...path) => join(unpackedDirectory, 'resources', 'app', ...path);

  beforeAll(() => {
    tempDirectory = mkdtempSync(join(tmpdir(), 'headroom-package-'));
    const [stub, stage, output] = ['electron', 'app', 'output'].map((name) => join(tempDirectory, name));
    mkdirSync(join(stub, 'resources'), { recursive: true });
    writeFileSync(
      join(stub, 'electron'),
      `#!/bin/sh\n[ "$ELECTRON_RUN_AS_NODE" ] && exec '${process.execPath}' "$@"\n`,
      {
        mode: 0o755,
      },
    );
    const runCommand = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' });
    runCommand('npm', 'run', 'build:desktop');
    runCommand(process.execPath, 'scripts/stage-app.mjs', stage);
    const settings = [`electronDist=${stub}`, `directories.app=${stage}`, `directories.output=${output}`];
    runCommand(
      'node_modules/.bin/electron-builder',
      '--linux',
      '--dir',
      '--publish=never',
      ...settings.map((setting) => `-c.${setting}`),
    );
    unpackedDirectory = join(
      output,
      readdirSync(output).find((name) => name.endsWith('unpacked')),
    );
  }, 600_000);
  afterAll(() => rmSync(tempDirectory, { recursive: true, force: true }));

  it('contains the app, the CLI with its workers, the dashboard and the icons', () => {
    for (const part of ['desktop', 'main', 'renderer', '../resources/icons'])
      expect(readdirSync(resolveAppPath('dist', part))).toEqual(readdirSync(resolveDistPath(part)));
    expect(existsSync(resolveAppPath(JSON.parse(readFileSync(resolveAppPath('package.json'), 'utf8')).main))).toBe(
      true,
    );
  });

  it('contains every dependency and grammar, and native binaries for this platform only', () => {
    const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
    const system = `${process.platform}-${process.arch}`;
    const requiredPaths = [
      ...Object.keys({ ...dependencies, ...peerDependencies }),
      '@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm',
      `onnxruntime-node/bin/napi-v6/${system.replace('-', '/')}/onnxruntime_binding.node`,
    ];
    expect(requiredPaths.filter((path) => !existsSync(resolveAppPath('node_modules', path)))).toEqual([]);
    expect(readdirSync(resolveAppPath('node_modules/better-sqlite3/prebuilds'))).toEqual([`${system}.node`]);
    expect(existsSync(resolveAppPath('node_modules/electron'))).toBe(false);
  });

  it('is tested on the Node major version that Electron embeds', () => {
    // Electron's package depends on the type declarations of its embedded Node.
    const { dependencies } = JSON.parse(readFileSync('node_modules/electron/package.json', 'utf8'));
    expect(dependencies['@types/node'].match(/\d+/)[0]).toBe(process.versions.node.split('.')[0]);
  });

  it('runs the CLI through a symlink', () => {
    const link = join(createTempDirectory(), 'headroom');
    symlinkSync(join(unpackedDirectory, 'resources/bin/headroom'), link);
    expect(`${execFileSync(link, ['--help'])}`).toMatch(/^Usage: headroom/);
  });

  it('passes the CLI smoke test', () => {
    runPackagedSmokeTest(join(unpackedDirectory, 'resources/bin/headroom'));
  });
});
