import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

/** Replaces core's module in the skill bundle, which has no packages and keeps gzipped grammars beside the script. */
export const resolveGrammarPath = (name: string): Uint8Array =>
  gunzipSync(readFileSync(new URL(`grammars/${name}.wasm.gz`, import.meta.url)));
