// Bundles the skill's script, so that it runs on Node without installed packages.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { build } from 'esbuild';

const SOURCE_DIRECTORY = 'src/main/cli/skill-script';
const OUTPUT_DIRECTORY = 'dist/main/skill';

/** Replaces the two core modules that need installed packages with the script's modules of the same name. */
const replaceModulesPlugin = {
  name: 'replace-modules',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/grammar\.ts$|\/tokens\/count\.ts$/ }, ({ path }) => ({
      path: resolve(SOURCE_DIRECTORY, basename(path)),
    })),
};

function readLicense(packageDirectory) {
  const file = readdirSync(packageDirectory).find((name) => /^licen[cs]e/i.test(name));
  return `== ${packageDirectory.split('node_modules/').at(-1)}\n\n${readFileSync(join(packageDirectory, file), 'utf8')}`;
}

export async function buildSkill(baseOptions) {
  const { metafile } = await build({
    ...baseOptions,
    splitting: false,
    entryPoints: [`${SOURCE_DIRECTORY}/index.ts`],
    outfile: `${OUTPUT_DIRECTORY}/headroom.mjs`,
    plugins: [replaceModulesPlugin],
    metafile: true,
  });
  copyFileSync('node_modules/web-tree-sitter/web-tree-sitter.wasm', `${OUTPUT_DIRECTORY}/web-tree-sitter.wasm`);
  const bundledPackages = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const licenses = [...new Set([...bundledPackages, 'node_modules/@vscode/tree-sitter-wasm'])].map(readLicense);
  writeFileSync(
    `${OUTPUT_DIRECTORY}/LICENSES.txt`,
    [`== Headroom\n\n${readFileSync('LICENSE', 'utf8')}`, ...licenses].join('\n'),
  );
}
