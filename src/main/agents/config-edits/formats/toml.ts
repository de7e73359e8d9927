import { parse, patch, stringify } from '@decimalturn/toml-patch';
import { getErrorMessage } from '../../../../core/errors.ts';
import type { JsonPath } from '../../../../core/util/json.ts';
import { isRecord, toNumber, toObject } from '../../../../core/util/json.ts';
import { getValueAtPath, setValueAtPath } from '../../../../core/util/json-path.ts';
import { type ConfigFormat, ConfigSyntaxError, type TextSplice } from '../types.ts';
import { createAppendSplice, createInsertSplice } from './splice.ts';

const serializeKey = (key: string | number): string => (/^[\w-]+$/.test(`${key}`) ? `${key}` : JSON.stringify(key));
const serializeFields = (fields: unknown): string => stringify(fields, { inlineTableStart: 0 }).trimEnd();

export const tomlFormat: ConfigFormat = {
  parse(text) {
    try {
      return parse(text);
    } catch (error) {
      throw new ConfigSyntaxError(getErrorMessage(error).split('\n').at(-1) ?? '', toNumber(toObject(error).line, 1));
    }
  },

  createSplice(text, path, value) {
    if (value === undefined) return undefined;
    const current = getValueAtPath(parse(text), path);
    if (current !== undefined) return computeMinimalSplice(text, patch(text, setValueAtPath(parse(text), path, value)));
    const table = serializeTable(path, value);
    if (table) return createAppendSplice(text, text === '' ? table : `\n${table}`);
    // A top-level key must precede the first table header.
    return path.length === 1 ? createInsertSplice(0, `${serializeFields({ [path[0] ?? '']: value })}\n`) : undefined;
  },

  rewrite: (text, path, value) => patch(text, setValueAtPath(parse(text), path, value)),
};

/** Serializes `value` as a table, or as an item of an array of tables. Returns `undefined` for a scalar. */
function serializeTable(path: JsonPath, value: unknown): string | undefined {
  if (Array.isArray(value)) return serializeTable([...path, 0], value[0]);
  if (!isRecord(value)) return undefined;
  const name = path
    .filter((key) => typeof key === 'string')
    .map(serializeKey)
    .join('.');
  if (typeof path.at(-1) === 'number') return `[[${name}]]\n${serializeFields(value)}`;
  const [firstEntry, ...otherEntries] = Object.entries(value);
  if (firstEntry && otherEntries.length === 0 && isRecord(firstEntry[1]))
    return serializeTable([...path, firstEntry[0]], firstEntry[1]);
  return `[${name}]\n${serializeFields(value)}`;
}

function computeMinimalSplice(before: string, after: string): TextSplice {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const maxSuffixLength = Math.min(before.length, after.length) - start;
  let suffixLength = 0;
  while (suffixLength < maxSuffixLength && before.at(-suffixLength - 1) === after.at(-suffixLength - 1)) suffixLength++;
  return { start, end: before.length - suffixLength, text: after.slice(start, after.length - suffixLength) };
}
