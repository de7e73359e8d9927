import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { HeadroomError } from '../../../core/errors.ts';
import { isRecord, type JsonPath } from '../../../core/util/json.ts';
import { getValueAtPath, isJsonContainer, nestValueAtPath, setValueAtPath } from '../../../core/util/json-path.ts';
import { dotenvFormat } from './formats/dotenv.ts';
import { jsonFormat } from './formats/json.ts';
import { applySplice } from './formats/splice.ts';
import { tomlFormat } from './formats/toml.ts';
import { yamlFormat } from './formats/yaml.ts';
import { type AppliedEdit, type ConfigEdit, type ConfigFormat, ConfigSyntaxError, type KeySelector } from './types.ts';

const FORMATS_BY_EXTENSION: Record<string, ConfigFormat> = {
  toml: tomlFormat,
  yaml: yamlFormat,
  yml: yamlFormat,
  env: dotenvFormat,
};
const COMMENT_LINE = /^\s*(#|\/\/)/;
const BOM = '\uFEFF';

/** An agent's config file in memory. An edit is accepted only if reparsing shows that no other key changed. */
export class ConfigDocument {
  readonly #file: string;
  readonly #format: ConfigFormat;
  readonly #bom: string;
  readonly #usesCrlf: boolean;
  #text: string;
  #data: Record<string, unknown>;

  constructor(file: string, originalText = '') {
    this.#file = file;
    this.#format = FORMATS_BY_EXTENSION[file.slice(file.lastIndexOf('.') + 1)] ?? jsonFormat;
    this.#bom = originalText.startsWith(BOM) ? BOM : '';
    this.#usesCrlf = originalText.includes('\r\n') && !/(?<!\r)\n/.test(originalText);
    this.#text = (this.#usesCrlf ? originalText.replaceAll('\r\n', '\n') : originalText).slice(this.#bom.length);
    this.#data = this.#parse(this.#text);
  }

  get text(): string {
    return this.#bom + (this.#usesCrlf ? this.#text.replaceAll('\n', '\r\n') : this.#text);
  }

  get data(): Record<string, unknown> {
    return this.#data;
  }

  /** Agents rewrite MCP server entries, so an object counts as present while it shares a path or URL with `edit`. */
  containsEdit(edit: ConfigEdit): boolean {
    const current = getValueAtPath(this.#data, this.#resolvePath(edit));
    if (!isRecord(edit.value)) return isDeepStrictEqual(current, edit.value);
    const identifyingStrings = collectStringValues(edit.value).filter((text) => /[/\\]/.test(text));
    return collectStringValues(current).some((text) => identifyingStrings.includes(text));
  }

  /** Applies `edit` and returns its undo record, or `undefined` if the document already has that value. */
  apply(edit: ConfigEdit): AppliedEdit | undefined {
    const path = this.#resolvePath(edit);
    if (isDeepStrictEqual(getValueAtPath(this.#data, path), edit.value)) return undefined;
    let depth = 1;
    while (depth < path.length && isJsonContainer(getValueAtPath(this.#data, path.slice(0, depth)))) depth++;
    const outermostPath = path.slice(0, depth);
    const previousValue = getValueAtPath(this.#data, outermostPath);
    if (depth < path.length && previousValue != null) throw this.#createUneditableError(outermostPath);
    return {
      ...edit,
      depth,
      was: previousValue,
      text: this.#setValue(outermostPath, nestValueAtPath(path.slice(depth), edit.value)),
    };
  }

  /** Undoes `change`. Keeps a value that was modified since, and a created container that gained other members. */
  revert(change: AppliedEdit): void {
    if (!this.containsEdit(change)) return;
    let path = this.#resolvePath(change);
    while (
      path.length > change.depth &&
      Object.keys(getValueAtPath(this.#data, path.slice(0, -1)) ?? {}).length === 1
    ) {
      path = path.slice(0, -1);
    }
    const value = path.length === change.depth ? change.was : undefined;
    if (this.#revertText(change, this.#cloneDataWith(path, value))) return;
    const before = this.#text;
    this.#setValue(path, value);
    this.#tryReplaceText(restoreCommentLines(before, this.#text), this.#data);
  }

  /** Restores the exact replaced text. Returns `false` if the inserted text is no longer in the document. */
  #revertText({ text }: AppliedEdit, expected: Record<string, unknown>): boolean {
    if (!text?.inserted) return false;
    const { inserted, removed } = text;
    const { hasTrailingComma } = this.#format;
    for (let start = this.#text.indexOf(inserted); start >= 0; start = this.#text.indexOf(inserted, start + 1)) {
      const revertedText = applySplice(this.#text, { start, end: start + inserted.length, text: removed });
      // The inserted member may have become the last of several, and most agents reject the comma before it.
      const addsTrailingComma = !removed && hasTrailingComma?.(revertedText) && !hasTrailingComma(this.#text);
      if (!addsTrailingComma && this.#tryReplaceText(revertedText, expected)) return true;
    }
    return false;
  }

  #cloneDataWith(path: JsonPath, value: unknown): Record<string, unknown> {
    return setValueAtPath(structuredClone(this.#data), path, value);
  }

  #resolvePath({ path: selectors, value, append }: ConfigEdit): JsonPath {
    const path = resolveKeySelectors(this.#data, selectors);
    if (!append) return path;
    const list = getValueAtPath(this.#data, path);
    const items = Array.isArray(list) ? list : [];
    const name = getValueAtPath(value, ['name']);
    const index = items.findIndex((item) => (name ? item?.name === name : isDeepStrictEqual(item, value)));
    return [...path, index < 0 ? items.length : index];
  }

  #setValue(path: JsonPath, value: unknown): AppliedEdit['text'] {
    const before = this.#text;
    const expected = this.#cloneDataWith(path, value);
    const splice = this.#format.createSplice(before, path, value);
    if (splice && this.#tryReplaceText(applySplice(before, splice), expected)) {
      return { inserted: splice.text, removed: before.slice(splice.start, splice.end) };
    }
    if (this.#tryReplaceText(this.#format.rewrite?.(before, path, value) ?? before, expected)) return undefined;
    throw this.#createUneditableError(path);
  }

  #tryReplaceText(text: string, expected: Record<string, unknown>): boolean {
    try {
      if (!isDeepStrictEqual(this.#parse(text), expected)) return false;
    } catch {
      return false;
    }
    this.#text = text;
    this.#data = expected;
    return true;
  }

  #parse(text: string): Record<string, unknown> {
    try {
      // `structuredClone` converts the parser's own classes to plain objects and dates.
      const data = structuredClone(this.#format.parse(text) ?? {});
      if (isRecord(data)) return data;
      throw new ConfigSyntaxError('expected keys and values', 1);
    } catch (error) {
      if (!(error instanceof ConfigSyntaxError)) throw error;
      const message = `${this.#file}, line ${error.line}, does not parse (${error.message}). The file is unchanged.`;
      throw new HeadroomError('settings', message);
    }
  }

  #createUneditableError(path: JsonPath): HeadroomError {
    const message = `${this.#file} has "${path.join('.')}" in a form that Headroom cannot edit. The file is unchanged.`;
    return new HeadroomError('settings', message);
  }
}

/** Headroom writes no comments, so any that a revert removes with one of its tables are the user's. */
const restoreCommentLines = (before: string, after: string): string =>
  diffArrays(before.split('\n'), after.split('\n'))
    .flatMap(({ removed, value: lines }) => (removed ? lines.filter((line) => isLostComment(line, after)) : lines))
    .join('\n');

const isLostComment = (line: string, text: string): boolean => COMMENT_LINE.test(line) && !text.includes(line.trim());

/** Converts `{ name }` selectors to array indexes. A missing item resolves to -1. */
export function resolveKeySelectors(root: unknown, selectors: readonly KeySelector[]): JsonPath {
  const path: (string | number)[] = [];
  for (const selector of selectors) {
    const items = [getValueAtPath(root, path)].flat();
    path.push(
      typeof selector === 'string'
        ? selector
        : items.findIndex((item) => getValueAtPath(item, ['name']) === selector.name),
    );
  }
  return path;
}

function collectStringValues(value: unknown): string[] {
  if (isJsonContainer(value)) return Object.values(value).flatMap(collectStringValues);
  return typeof value === 'string' ? [value] : [];
}
