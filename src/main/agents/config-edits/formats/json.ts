import { findNodeAtLocation, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { nestValueAtPath } from '../../../../core/util/json-path.ts';
import { type ConfigFormat, ConfigSyntaxError, type TextSplice } from '../types.ts';
import { createInsertSplice, findLineStartOffset } from './splice.ts';

const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

const getNodeEnd = ({ offset, length }: Node): number => offset + length;
const getLineIndent = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(findLineStartOffset(text, offset), offset))?.[0] ?? '';

/** JSON with comments. jsonc-parser's `modify` is not used: it reformats adjacent keys and drops their comments. */
export const jsonFormat: ConfigFormat = {
  parse(text) {
    const errors: ParseError[] = [];
    const value = parse(text, errors, PARSE_OPTIONS);
    const [firstError] = errors;
    if (!firstError) return value;
    const line = text.slice(0, firstError.offset).split('\n').length;
    throw new ConfigSyntaxError(printParseErrorCode(firstError.error), line);
  },

  hasTrailingComma(text) {
    const errors: ParseError[] = [];
    parse(text, errors, { ...PARSE_OPTIONS, allowTrailingComma: false });
    return errors.length > 0;
  },

  createSplice(text, path, value) {
    const indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const serializeValue = (jsonValue: unknown, indent: string): string =>
      JSON.stringify(jsonValue, null, indentUnit).replaceAll('\n', `\n${indent}`);
    const root = parseTree(text, [], PARSE_OPTIONS);
    if (!root) return createInsertSplice(0, `${serializeValue(nestValueAtPath(path, value), '')}\n`);

    const node = findNodeAtLocation(root, [...path]);
    if (node && value === undefined)
      return createRemovalSplice(text, node.parent?.type === 'property' ? node.parent : node);
    if (node)
      return {
        start: node.offset,
        end: getNodeEnd(node),
        text: serializeValue(value, getLineIndent(text, node.offset)),
      };

    const parent = findNodeAtLocation(root, path.slice(0, -1)) ?? root;
    const keyPrefix = parent.type === 'object' ? `${JSON.stringify(path.at(-1))}: ` : '';
    const parentIndent = getLineIndent(text, parent.offset);
    const member = `\n${parentIndent}${indentUnit}${keyPrefix}${serializeValue(value, parentIndent + indentUnit)}`;
    const lastChild = parent.children?.at(-1);
    if (!lastChild) return createInsertSplice(parent.offset + 1, `${member}\n${parentIndent}`);
    // A new key is inserted first, so that no existing line needs a trailing comma.
    return keyPrefix
      ? createInsertSplice(parent.offset + 1, `${member},`)
      : createInsertSplice(getNodeEnd(lastChild), `,${member}`);
  },
};

/** Removes `member` and one comma, and preserves the adjacent comments. */
function createRemovalSplice(text: string, member: Node): TextSplice {
  const start = text.slice(0, member.offset).trimEnd().length;
  const comma = /^\s*,/.exec(text.slice(getNodeEnd(member)))?.[0];
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  if (comma || !previous) return { start, end: getNodeEnd(member) + (comma?.length ?? 0), text: '' };
  return {
    start: getNodeEnd(previous),
    end: getNodeEnd(member),
    text: text.slice(getNodeEnd(previous), start).replace(',', ''),
  };
}
