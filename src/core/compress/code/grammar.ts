import { createRequire } from 'node:module';

/** Resolves the path of a grammar's WebAssembly file. The portable skill's bundle replaces this module. */
export const resolveGrammarPath = (name: string): string =>
  createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
