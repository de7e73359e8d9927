import { isCollection, isScalar, parseDocument, stringify } from 'yaml';
import { nestValueAtPath } from '../../../../core/util/json-path.ts';
import { type ConfigFormat, ConfigSyntaxError } from '../types.ts';
import { createAppendSplice, createInsertSplice, findLineStartOffset } from './splice.ts';

const NO_LINE_FOLDING = { lineWidth: 0 };

export const yamlFormat: ConfigFormat = {
  parse(text) {
    const document = parseDocument(text);
    const [firstError] = document.errors;
    if (firstError) throw new ConfigSyntaxError(firstError.code, firstError.linePos?.[0].line ?? 1);
    return document.toJS();
  },

  createSplice(text, path, value) {
    if (value === undefined) return undefined;
    const document = parseDocument(text);
    const node = document.getIn(path, true);
    if (isScalar(node) && node.range) {
      const [start, end] = node.range;
      return { start, end, text: `${start === end ? ' ' : ''}${JSON.stringify(value)}` };
    }
    const member = stringify(nestValueAtPath(path.slice(-1), value), NO_LINE_FOLDING).trimEnd();
    if (path.length === 1) return createAppendSplice(text, member);
    const parent = document.getIn(path.slice(0, -1), true);
    if (!isCollection(parent) || !parent.range) return undefined;
    const [start, end] = parent.range;
    if (parent.flow) {
      const inline = JSON.stringify(nestValueAtPath(path.slice(-1), value)).slice(1, -1);
      return createInsertSplice(end - 1, parent.items.length > 0 ? `, ${inline}` : inline);
    }
    const lines = member.replace(/^/gm, ' '.repeat(start - findLineStartOffset(text, start)));
    return createInsertSplice(text.slice(0, end).trimEnd().length, `\n${lines}`);
  },

  rewrite(text, path, value) {
    const document = parseDocument(text);
    if (value === undefined) document.deleteIn(path);
    else document.setIn(path, value);
    return document.toString(NO_LINE_FOLDING);
  },
};
