const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const RUNTIME_ONLY = { dependencyTypesNot: ['type-only'] };

// scripts/check-dependencies.mjs also rejects cycles between sibling directories.
module.exports = {
  forbidden: [
    forbid('no-module-cycles', {}, { circular: true, viaOnly: RUNTIME_ONLY }),
    forbid('no-unresolved-imports', {}, { couldNotResolve: true }),
    forbid(
      'core-is-standalone',
      { path: '^src/core' },
      { path: '^src/(main|renderer)|node_modules/(fastify|electron|react)' },
    ),
    forbid(
      'core-utilities-import-no-feature',
      { path: '^src/core/(util|text|tokens|db)/' },
      { path: '^src/core/[^/]+/', pathNot: '^src/core/(util|text|tokens|db)/' },
    ),
    forbid(
      'platform-and-client-import-no-feature',
      { path: '^src/main/(platform|client)/' },
      { path: '^src/main/', pathNot: '^src/main/(platform|client|settings)/', ...RUNTIME_ONLY },
    ),
    forbid(
      'compressors-are-stateless',
      { path: '^src/core/compress' },
      { path: '^src/core/(store|pipeline|verify|ledger|wire|library)' },
    ),
    forbid(
      'verifier-is-independent',
      { path: '^src/core/verify/' },
      { path: '^src/core/', pathNot: '^src/core/(verify|text)/', ...RUNTIME_ONLY },
    ),
    forbid('wire-formats-only-parse', { path: '^src/core/wire' }, { path: '^src/core/(store|pipeline|compress)' }),
    forbid('electron-only-in-desktop', { pathNot: '^src/main/desktop' }, { path: 'node_modules/electron' }),
    forbid('main-imports-no-renderer', { path: '^src/main' }, { path: '^src/renderer' }),
    forbid('api-has-only-types', { path: '^src/main/api/' }, RUNTIME_ONLY),
    forbid(
      'renderer-imports-only-the-api',
      { path: '^src/renderer' },
      {
        path: '^src/(core|main)',
        pathNot: '^src/(main/api/index|core/ledger/quota-labels|core/util/(format|labels|route|time))\\.ts$',
      },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
