import type { YieldFunction } from '../../util/async.ts';
import type { JsonObject, JsonPath } from '../../util/json.ts';
import type { PathSegment } from './scanner.ts';
import { type ByteRange, type ByteReplacement, type JsonEdit, replaceBytes, spliceBytes } from './splice.ts';

/** A value parsed as a unit, such as a message. Later requests share `value`, so it must not be mutated. */
export interface ParsedFragment extends ByteRange {
  value: unknown;
  /** The latest edits of this fragment, with paths from the body's root, and the resulting bytes. */
  cachedSplice?: { edits: readonly JsonEdit[]; bytes: Buffer };
}

/** The fragments of a body, by path. */
export type FragmentTree = ParsedFragment | ParsedFragment[] | Map<PathSegment, FragmentTree>;

/** A request body as bytes and as parsed JSON. */
export interface ParsedBody {
  json: Buffer;
  fields: JsonObject;
  fragments: FragmentTree;
}

export const createSingleFragmentBody = (json: Buffer, fields: JsonObject): ParsedBody => ({
  json,
  fields,
  fragments: { start: 0, end: json.length, value: fields },
});

const findChild = (node: FragmentTree | undefined, segment: PathSegment = -1): FragmentTree | undefined =>
  node instanceof Map ? node.get(segment) : Array.isArray(node) ? node[Number(segment)] : undefined;

/** Returns the fragment, or the container of fragments, at exactly `path`. */
export const findNode = ({ fragments }: ParsedBody, path: JsonPath): FragmentTree | undefined =>
  path.reduce<FragmentTree | undefined>((node, segment) => findChild(node, segment), fragments);

/** Returns the fragment that contains `path`, and the number of path segments that lead to it. */
function findFragment(
  { fragments }: ParsedBody,
  path: JsonPath,
): { fragment: ParsedFragment; depth: number } | undefined {
  let [node, depth]: [FragmentTree | undefined, number] = [fragments, 0];
  for (; node instanceof Map || Array.isArray(node); depth++) node = findChild(node, path[depth]);
  return node && { fragment: node, depth };
}

/** Equivalent to `spliceBytes`, but reuses the result for each fragment whose edits are unchanged. */
export async function spliceBody(
  body: ParsedBody,
  edits: readonly JsonEdit[],
  yieldControl: YieldFunction,
): Promise<Buffer> {
  if (edits.length === 0) return body.json;
  const replacements: ByteReplacement[] = [];
  for (const [fragment, { depth, edits: fragmentEdits }] of groupEditsByFragment(body, edits)) {
    const { start, end } = fragment;
    if (!fragment.cachedSplice || !areEditsEqual(fragment.cachedSplice.edits, fragmentEdits)) {
      await yieldControl();
      const relativeEdits = fragmentEdits.map((edit) => ({ ...edit, path: edit.path.slice(depth) }));
      fragment.cachedSplice = {
        edits: fragmentEdits,
        bytes: spliceBytes(body.json.subarray(start, end), relativeEdits),
      };
    }
    replacements.push({ start, end, text: fragment.cachedSplice.bytes });
  }
  return replaceBytes(body.json, replacements);
}

function groupEditsByFragment(
  body: ParsedBody,
  edits: readonly JsonEdit[],
): Map<ParsedFragment, { depth: number; edits: JsonEdit[] }> {
  const groups = new Map<ParsedFragment, { depth: number; edits: JsonEdit[] }>();
  for (const edit of edits) {
    const { fragment, depth = 0 } = findFragment(body, edit.path) ?? {};
    if (!fragment) continue;
    const group = groups.get(fragment) ?? { depth, edits: [] };
    group.edits.push(edit);
    groups.set(fragment, group);
  }
  return groups;
}

const areEditsEqual = (cachedEdits: readonly JsonEdit[], edits: readonly JsonEdit[]): boolean =>
  cachedEdits.length === edits.length &&
  cachedEdits.every(({ text, path }, index) => {
    const edit = edits[index];
    return (
      edit?.text === text &&
      edit.path.length === path.length &&
      path.every((segment, segmentIndex) => segment === edit.path[segmentIndex])
    );
  });
