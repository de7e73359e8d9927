import type { JsonObject, JsonPath } from '../../util/json.ts';
import { isRecord, toObjectArray } from '../../util/json.ts';
import { toMessageItems } from '../content.ts';
import { findValueRanges, replaceBytes, serializeMembers } from './splice.ts';

// These functions edit the bytes of a JSON request, and leave all other bytes as the client sent them.

export interface ItemRangeReplacement {
  /** The inclusive range of array indexes to replace. */
  first: number;
  last: number;
  items: readonly JsonObject[];
}

export interface ItemInsertion {
  /** The array index before which `items` are inserted. */
  before: number;
  items: readonly JsonObject[];
}

export function replaceValue(json: Buffer, path: JsonPath, value: unknown): Buffer {
  const text = JSON.stringify(value);
  return replaceBytes(
    json,
    findValueRanges(json, [path]).map((range) => ({ ...range, text })),
  );
}

/** Replaces the string shorthand in `listField` with the equivalent array of messages. */
export const expandStringToArray = (json: Buffer, listField: string, currentValue: unknown): Buffer =>
  Array.isArray(currentValue) ? json : replaceValue(json, [listField], toMessageItems(currentValue));

/** Adds `items` to one end of the array at `arrayPath`. An empty array must contain no whitespace. */
export function extendArray(
  json: Buffer,
  arrayPath: JsonPath,
  side: 'front' | 'back',
  items: readonly JsonObject[],
): Buffer {
  const [range] = items.length > 0 ? findValueRanges(json, [arrayPath]) : [];
  if (!range) return json;
  const isEmpty = range.end - range.start === 2;
  const [separator, members] = [isEmpty ? '' : ',', serializeMembers(items)];
  const [offset, text] =
    side === 'front' ? [range.start + 1, members + separator] : [range.end - 1, separator + members];
  return replaceBytes(json, [{ start: offset, end: offset, text }]);
}

/** `insertions` must be sorted by index. */
export function insertItems(json: Buffer, listField: string, insertions: readonly ItemInsertion[]): Buffer {
  if (insertions.length === 0) return json;
  const ranges = findValueRanges(
    json,
    insertions.map(({ before }) => [listField, before]),
  );
  return replaceBytes(
    json,
    ranges.map(({ start }, index) => ({
      start,
      end: start,
      text: `${serializeMembers(insertions[index]?.items ?? [])},`,
    })),
  );
}

/** Adds `fields` to the objects at `objectPaths`, which must not be empty or already have those fields. */
export function addFields(json: Buffer, objectPaths: readonly JsonPath[], fields: JsonObject): Buffer {
  const ranges = objectPaths[0]?.length === 0 ? [{ start: json.indexOf('{') }] : findValueRanges(json, objectPaths);
  return replaceBytes(
    json,
    ranges.map(({ start }) => ({ start: start + 1, end: start + 1, text: `${serializeMembers(fields)},` })),
  );
}

/** Adds or replaces the field `name` of the object at `path`, whose parsed value is `object`. */
export function setField(json: Buffer, path: JsonPath, object: unknown, name: string, value: unknown): Buffer {
  if (isRecord(object) && name in object) return replaceValue(json, [...path, name], value);
  return addFields(json, [path], { [name]: value });
}

/** Appends `part` to the field `name` of `object`. The field may be an array of parts, one part, a string, or absent. */
export function appendContentPart(
  json: Buffer,
  path: JsonPath,
  object: JsonObject,
  name: string,
  part: JsonObject,
): Buffer {
  const currentValue = object[name];
  if (toObjectArray(currentValue).length > 0) return extendArray(json, [...path, name], 'back', [part]);
  const clientPart =
    typeof currentValue === 'string' && currentValue.trim() ? { ...part, text: currentValue } : currentValue;
  return setField(json, path, object, name, isRecord(clientPart) ? [clientPart, part] : [part]);
}

export function replaceItemRanges(
  json: Buffer,
  listField: string,
  replacements: readonly ItemRangeReplacement[],
): Buffer {
  if (replacements.length === 0) return json;
  const [firstRanges = [], lastRanges = []] = (['first', 'last'] as const).map((end) =>
    findValueRanges(
      json,
      replacements.map((replacement) => [listField, replacement[end]]),
    ),
  );
  return replaceBytes(
    json,
    replacements.map(({ items }, index) => ({
      start: firstRanges[index]?.start ?? 0,
      end: lastRanges[index]?.end ?? 0,
      text: serializeMembers(items),
    })),
  );
}
