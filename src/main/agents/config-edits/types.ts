import type { JsonPath } from '../../../core/util/json.ts';

/** An object key, or the array item with this `name` at any index. */
export type KeySelector = string | { name: string };

/** Sets one key in an agent's config file. */
export interface ConfigEdit {
  file: string;
  path: KeySelector[];
  value: unknown;
  /** If set, `path` refers to an array and `value` is appended to it. */
  append?: boolean;
}

/** An applied edit with its undo data. Stored in the journal, so its property names are fixed. */
export interface AppliedEdit extends ConfigEdit {
  /** The length of the path to the outermost value that was written. */
  depth: number;
  /** The previous value at that path, if any. */
  was?: unknown;
  /** The exact text that was inserted, and the text that it replaced. */
  text?: { inserted: string; removed: string };
}

export interface TextSplice {
  start: number;
  end: number;
  text: string;
}

/** A config file syntax. `text` never has a BOM, and the parent of `path` always exists. */
export interface ConfigFormat {
  /** Throws `ConfigSyntaxError`. */
  parse(text: string): unknown;
  /** Sets `value` at `path`, or removes the key for `undefined`. Returns `undefined` for an unsupported layout. */
  createSplice(text: string, path: JsonPath, value: unknown): TextSplice | undefined;
  /** For a format whose `parse` accepts a trailing comma that other parsers reject. */
  hasTrailingComma?(text: string): boolean;
  /** Fallback that handles any layout, but may change whitespace. */
  rewrite?(text: string, path: JsonPath, value: unknown): string;
}

export class ConfigSyntaxError extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}
