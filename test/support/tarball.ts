import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll } from 'vitest';

/** Creates a project outside the checkout and installs the `npm pack` tarball in it, without install scripts. */
export function setUpTarballProject(...extraPackages) {
  const project = mkdtempSync(join(tmpdir(), 'headroom-package-'));
  const run = (command, options) => execSync(command, { cwd: project, encoding: 'utf8', ...options });
  const install = (...names) =>
    run(`npm install --ignore-scripts --prefer-offline --no-audit --no-fund ${names.join(' ')}`);

  beforeAll(() => {
    writeFileSync(join(project, 'package.json'), '{"type": "module"}');
    install(run(`npm pack --ignore-scripts --silent "${resolve()}"`).trim().split('\n').at(-1), ...extraPackages);
  });
  afterAll(() => rmSync(project, { recursive: true, force: true }));
  return { project, run, install };
}
