import type { ScalarNode } from '../tree.ts';

/** Matches a string that is empty, has surrounding whitespace, or starts with a character reserved by the notation. */
const UNSAFE_BOUNDARY = /^(?:$|[\s&*$[{]|\.\.\.)|\s$/.source;
const UNSAFE_IN_CELL = new RegExp(`${UNSAFE_BOUNDARY}|[|«]`);
const UNSAFE_IN_BRACKETS = new RegExp(`${UNSAFE_BOUNDARY}|[|«,[\\]{}]`);
const UNSAFE_KEY = new RegExp(`${UNSAFE_BOUNDARY}|[|«,:[\\]{}]|^#$`);
const JSON_LITERAL = /^(?:[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|true|false|null|NaN|-?Infinity)$/;

/** Serializes a scalar. A string is quoted only if it would otherwise be ambiguous. */
export function serializeScalar({ text, isQuoted }: ScalarNode, isEntireCell: boolean): string {
  if (!isQuoted) return text;
  return (isEntireCell ? UNSAFE_IN_CELL : UNSAFE_IN_BRACKETS).test(text) || JSON_LITERAL.test(text)
    ? `"${text}"`
    : text;
}

export const quoteKeyIfUnsafe = (key: string): string => (UNSAFE_KEY.test(key) ? `"${key}"` : key);
