import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { build as buildPage } from 'vite';
import { buildSkill } from './skill-bundle.mjs';

const { dependencies, peerDependencies, exports } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Loaded at every startup, and several times faster to load as one file than as hundreds. */
const INLINED_PACKAGES = [
  '@pydantic/genai-prices',
  'commander',
  'env-paths',
  'eventsource-parser',
  'fastify',
  'jsonc-parser',
  'lru-cache',
  'undici',
  'zod',
];

/** Packages that Fastify loads only on demand, for features that Headroom does not use. */
const UNUSED_FASTIFY_PACKAGES = ['@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler', 'light-my-request'];

/** The price table's notes for human readers. */
const PRICE_NOTE_KEYS = new Set(['description', 'price_comments']);

const ADAPTERS = Object.keys(exports)
  .filter((path) => path !== '.')
  .map((path) => [`adapters${path.slice(1)}`, `src/core/library/adapters${path.slice(1)}.ts`]);

const baseOptions = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  logLevel: 'warning',
};

/** Importing `node:http` as an ES module reads its `WebSocket` getter, which loads a second undici. `require` does not. */
const requireHttpPlugin = {
  name: 'require-http',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:http$/ }, ({ kind, path }) =>
      kind === 'import-statement' ? { path, namespace: 'require' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'require' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** Compiling the price table as a JavaScript literal leaves the service 15 MB larger than parsing it as JSON. */
const priceTablePlugin = {
  name: 'price-table',
  setup(bundler) {
    bundler.onLoad({ filter: /genai-prices[\\/]dist[\\/]index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const [table] = /(?<=^const \w+ = )\[\n.*?\n\]/s.exec(source) ?? [];
      if (!table) throw new Error(`${path} no longer starts with its array of providers.`);
      const json = JSON.stringify(runInNewContext(table), (key, value) =>
        PRICE_NOTE_KEYS.has(key) ? undefined : value,
      );
      return { contents: source.replace(table, () => `JSON.parse(${JSON.stringify(json)})`) };
    });
  },
};

const inlineOptions = {
  ...baseOptions,
  plugins: [requireHttpPlugin, priceTablePlugin],
  // Node keeps all source text in memory. Identifiers are not minified, so that stack traces are readable.
  minifyWhitespace: true,
  lineLimit: 200,
  mainFields: ['module', 'main'],
  // The inlined CommonJS packages call require.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

for (const directory of ['dist/main', 'dist/core', 'dist/types', 'node_modules/.cache/headroom-ts'])
  rmSync(directory, { recursive: true, force: true });

await Promise.all([
  build({
    ...inlineOptions,
    outdir: 'dist/main',
    entryPoints: {
      cli: 'src/main/cli/index.ts',
      demo: 'src/main/demo/index.ts',
      'demo-stage': 'src/main/demo/stage.ts',
      worker: 'src/main/workers/entry.ts',
      start: 'src/main/cli/start.ts',
      'embedding-process': 'src/core/models/embedding-process.ts',
      'image-process': 'src/main/workers/image-process.ts',
    },
    external: [
      ...Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED_PACKAGES.includes(name)),
      ...UNUSED_FASTIFY_PACKAGES,
    ],
  }),
  build({
    ...baseOptions,
    outdir: 'dist/core',
    entryPoints: {
      index: 'src/core/index.ts',
      'embedding-process': 'src/core/models/embedding-process.ts',
      ...Object.fromEntries(ADAPTERS),
    },
    packages: 'external',
  }),
  build({
    ...baseOptions,
    splitting: false,
    platform: 'neutral',
    entryPoints: ['src/main/claude-plugin/index.ts'],
    outfile: 'dist/main/claude-plugin.js',
  }),
  build({
    ...baseOptions,
    splitting: false,
    format: 'cjs',
    entryPoints: ['src/main/cli/commands/statusline/action.ts'],
    outfile: 'dist/main/status-line.cjs',
  }),
  buildSkill(inlineOptions),
  buildPage({ configFile: 'vite.renderer.config.ts' }),
]);

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json'], { stdio: 'inherit' });
