import type { JsonObject, JsonPath } from '../../util/json.ts';
import { JsonScanner, type PathSegment } from './scanner.ts';

export interface JsonEdit {
  /** The location of the string to replace. */
  path: JsonPath;
  text: string;
  /** For `spliceBytes` only: `path` points to an array element, and `text` is the JSON of the elements that replace it. */
  isJson?: boolean;
}

/** Serializes an array or object without its enclosing brackets. */
export const serializeMembers = (value: readonly JsonObject[] | JsonObject): string =>
  JSON.stringify(value).slice(1, -1);

/** A trie of edit paths, with the replacement text at each leaf. */
type EditTree = Map<PathSegment, EditTree> | string;

function buildEditTree(edits: readonly JsonEdit[]): EditTree {
  const insertEdit = (tree: EditTree | undefined, [segment, ...rest]: JsonPath, text: string): EditTree => {
    if (segment === undefined) return text;
    const branch = tree instanceof Map ? tree : new Map<PathSegment, EditTree>();
    return branch.set(segment, insertEdit(branch.get(segment), rest, text));
  };
  return edits.reduce<EditTree>((tree, { path, text }) => insertEdit(tree, path, text), new Map());
}

/** Returns a copy of `value` with `edits` applied. Unedited subtrees are shared, and `value` is not mutated. */
export function spliceValue<Value>(value: Value, edits: readonly JsonEdit[]): Value {
  const copyNode = (node: unknown, tree: EditTree): unknown => {
    if (typeof tree === 'string') return tree;
    const target = Array.isArray(node) ? [...node] : Object.assign(Object.create(Object.getPrototypeOf(node)), node);
    for (const [segment, child] of tree) target[segment] = copyNode(target[segment], child);
    return target;
  };
  return copyNode(value, buildEditTree(edits)) as Value;
}

/** `end` is exclusive. */
export interface ByteRange {
  start: number;
  end: number;
}

export interface ByteReplacement extends ByteRange {
  text: string | Buffer;
}

/**
 * Applies `edits` to `json`, which must be valid, and leaves every other byte unchanged.
 * Reserializing would round large integers and reorder keys, which invalidates the provider's cache.
 */
export function spliceBytes(json: Buffer, edits: readonly JsonEdit[]): Buffer {
  if (edits.length === 0) return json;
  const serializedEdits = edits.map(({ path, text, isJson }) => ({ path, text: isJson ? text : JSON.stringify(text) }));
  return replaceBytes(json, findLeafRanges(new JsonScanner(json), buildEditTree(serializedEdits)));
}

/** Returns the byte ranges of the values at `paths`, in document order. */
export const findValueRanges = (json: Buffer, paths: readonly JsonPath[]): ByteRange[] =>
  findLeafRanges(new JsonScanner(json), buildEditTree(paths.map((path) => ({ path, text: '' }))));

export function replaceBytes(json: Buffer, replacements: readonly ByteReplacement[]): Buffer {
  const chunks: Buffer[] = [];
  let copiedOffset = 0;
  for (const { start, end, text } of replacements.toSorted((a, b) => a.start - b.start)) {
    chunks.push(json.subarray(copiedOffset, start), typeof text === 'string' ? Buffer.from(text) : text);
    copiedOffset = end;
  }
  return Buffer.concat([...chunks, json.subarray(copiedOffset)]);
}

/** Advances `scanner` past one value, and returns the ranges in it that match the leaves of `tree`. */
function findLeafRanges(scanner: JsonScanner, tree: EditTree | undefined): ByteReplacement[] {
  const type = scanner.peekValueType();
  if (tree instanceof Map && (type === 'object' || type === 'array')) {
    // A map, so that the last of duplicate keys wins, as in `JSON.parse`.
    const rangesBySegment = new Map<PathSegment, ByteReplacement[]>();
    for (const segment of scanner.iterateMembers())
      rangesBySegment.set(segment, findLeafRanges(scanner, tree.get(segment)));
    return [...rangesBySegment.values()].flat();
  }
  const start = scanner.offset;
  scanner.skipValue();
  return typeof tree === 'string' ? [{ start, end: scanner.offset, text: tree }] : [];
}
