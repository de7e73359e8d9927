import type { JsonPath } from './json.ts';

type JsonContainer = Record<string | number, unknown>;

export const isJsonContainer = (value: unknown): value is JsonContainer => typeof value === 'object' && value !== null;

export const getValueAtPath = (root: unknown, path: JsonPath): unknown =>
  path.reduce((parent, key) => (isJsonContainer(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined), root);

/** Sets a value in place, or removes it for `undefined`, and returns the root. */
export function setValueAtPath<Root>(root: Root, path: JsonPath, value: unknown): Root {
  const parent = getValueAtPath(root, path.slice(0, -1)) as JsonContainer;
  const key = path.at(-1) ?? '';
  if (value !== undefined) parent[key] = value;
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete parent[key];
  return root;
}

/** Wraps `value` in one new array or object per key of `path`. */
export const nestValueAtPath = (path: JsonPath, value: unknown): unknown =>
  path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
