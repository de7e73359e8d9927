import type { JsonNode, ObjectNode } from './tree.ts';

const MIN_KEYED_MAP_ENTRIES = 8;
const SAMPLE_SIZE = 20;
const MIN_SIMILAR_RATIO = 0.8;

/** Returns a string that is equal for two nodes if and only if they contain the same data. */
export function computeNodeSignature(node: JsonNode): string {
  if (node.kind === 'scalar') return node.isQuoted ? `"${node.text}"` : node.text;
  // A marker stands for its own ranges, so it is never an alias or a constant of other rows.
  if (node.kind === 'replaced') return `(${node.start})`;
  const items = node.items.map(computeNodeSignature).join();
  return node.kind === 'object'
    ? `{"${node.keys.join('","')}":${items}}`
    : `${node.kind === 'list' ? '' : node.format}[${items}]`;
}

export function areNodesEqual(a: JsonNode | undefined, b: JsonNode | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind === 'scalar') return b.kind === 'scalar' && a.text === b.text && a.isQuoted === b.isQuoted;
  return a.kind === b.kind && a.size === b.size && computeNodeSignature(a) === computeNodeSignature(b);
}

/** Whether `items` are all objects, and most of a sample share most keys with the first. */
export function haveSimilarKeys(items: readonly JsonNode[]): boolean {
  const [first] = items;
  if (first?.kind !== 'object' || !items.every((item) => item.kind === 'object')) return false;
  const keys = new Set(first.keys);
  const sample = items.slice(1, 1 + SAMPLE_SIZE);
  const similarItems = sample.filter(
    (item) => item.keys.filter((key) => keys.has(key)).length > Math.min(keys.size, item.keys.length) / 2,
  );
  return similarItems.length >= sample.length * MIN_SIMILAR_RATIO;
}

/** Whether `node` is a map from names or ids to similar records. */
export const isKeyedMap = (node: ObjectNode): boolean =>
  node.items.length >= MIN_KEYED_MAP_ENTRIES && haveSimilarKeys(node.items);

/** Returns an object's first value if it is a scalar. In a list of `{key, value}` pairs, it identifies the pair. */
export const getDiscriminator = (node: JsonNode | undefined): string | undefined =>
  node?.kind === 'object' && node.items[0]?.kind === 'scalar' ? node.items[0].text : undefined;
