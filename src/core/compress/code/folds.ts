import type { Node } from 'web-tree-sitter';
import type { Lines } from '../../text/lines.ts';
import type { CodeLanguage } from './languages.ts';

/** The lines [`from`, `to`) to omit, and the code that surrounds their marker. */
export interface CodeFold {
  from: number;
  to: number;
  unit: 'body line' | 'data line' | 'comment line';
  /** Code before and after the marker that makes it a comment, so that the outline still parses. */
  markerPrefix: string;
  markerSuffix?: string;
}

export interface SourceFile {
  lines: Lines;
  language: CodeLanguage;
}

const getIndent = ({ lines }: SourceFile, row: number): string => /^[ \t]*/.exec(lines.all[row] ?? '')?.[0] ?? '';

/** Folds the lines between the brackets of `node`. Returns `undefined` if a child shares a line with a bracket. */
export function foldBrackets(node: Node, unit: CodeFold['unit'], source: SourceFile): CodeFold | undefined {
  const [from, to] = [node.startPosition.row + 1, node.endPosition.row];
  if (to <= from || !'{[('.includes(node.firstChild?.type ?? '?')) return undefined;
  if (!hasBalancedConditionals(source.lines.slice(from, to))) return undefined;
  const crossesRow = (row: number) => (child: Node) => child.startPosition.row < row && child.endPosition.row >= row;
  const innerNodes = node.namedChildren.flatMap((child) =>
    child.type === 'statement_list' ? child.namedChildren : child,
  );
  if (innerNodes.some(crossesRow(from)) || innerNodes.some(crossesRow(to))) return undefined;
  return {
    from,
    to,
    unit,
    markerPrefix: `${getIndent(source, from)}${source.language.isIndentationBased ? '#' : '//'} `,
  };
}

/** In C, an `#if` may open inside a body and end outside it. */
const hasBalancedConditionals = (code: string): boolean =>
  code.match(/^[ \t]*# *if/gm)?.length === code.match(/^[ \t]*# *endif/gm)?.length;

/** Folds a C++ constructor's member initializers and body, unless they share a line with other code. */
export function foldConstructor(body: Node, source: SourceFile): CodeFold | undefined {
  const initializers = body.previousSibling;
  if (initializers?.type !== 'field_initializer_list') return undefined;
  const [from, to] = [initializers.startPosition.row, body.endPosition.row + 1];
  const code = source.lines.text.slice(initializers.startIndex, body.endIndex);
  if (source.lines.slice(from, to).trim() !== code || !hasBalancedConditionals(code)) return undefined;
  return { from, to, unit: 'body line', markerPrefix: `${getIndent(source, from)}{} // ` };
}

/** Folds a C macro's continuation lines. The marker continues the first line, which leaves the macro empty. */
export function foldMacro(definition: Node, source: SourceFile): CodeFold {
  const from = (definition.childForFieldName('parameters') ?? definition).endPosition.row + 1;
  let to = from;
  while (source.lines.all[to - 1]?.trimEnd().endsWith('\\')) to++;
  return {
    from,
    to: Math.min(to, source.lines.length),
    unit: 'body line',
    markerPrefix: `${getIndent(source, from)}// `,
  };
}

/** Folds a Python function's body, except for the first line of its docstring. */
export function foldIndentedBlock(definition: Node, body: Node, source: SourceFile): CodeFold | undefined {
  const colon = definition.children.findLast(({ type }) => type === ':');
  if (!colon || colon.endPosition.row === body.startPosition.row) return undefined;
  const to = body.endPosition.row + 1;
  const indent = getIndent(source, body.startPosition.row);
  const docstring = findDocstring(body);
  if (!docstring) return { from: colon.endPosition.row + 1, to, unit: 'body line', markerPrefix: `${indent}... # ` };
  return { ...foldDocstring(docstring, source), to, unit: 'body line' };
}

export function findDocstring(block: Node): Node | undefined {
  const statement = block.namedChildren.find(({ type }) => type !== 'comment');
  const firstExpression = statement?.type === 'expression_statement' ? statement.firstChild : undefined;
  return firstExpression?.type === 'string' ? firstExpression : undefined;
}

export function foldDocstring(docstring: Node, source: SourceFile): CodeFold {
  const { startPosition, endPosition, lastChild } = docstring;
  const from = findSummaryEnd(startPosition.row, endPosition.row + 1, source);
  const quotes = from > endPosition.row ? '' : `${lastChild?.text} `;
  return {
    from,
    to: endPosition.row + 1,
    unit: 'comment line',
    markerPrefix: `${getIndent(source, startPosition.row)}${quotes}# `,
  };
}

/** Folds all but the summary line of each comment that shares no line with code. Adjacent line comments are merged. */
export function foldComments(comments: readonly Node[], source: SourceFile): CodeFold[] {
  const runs: { from: number; to: number; opener: string }[] = [];
  for (const { text, startPosition } of comments) {
    const { row } = startPosition;
    const commentLines = text.trimEnd().split('\n');
    const to = row + commentLines.length;
    if (source.lines.slice(row, to).trim() !== text.trim() || COMPILER_DIRECTIVE.test(text)) continue;
    const opener = /^(\/\*|\/\/[/!]?|#)/.exec(text)?.[0] ?? '';
    const previousRun = runs.at(-1);
    if (previousRun?.to === row && previousRun.opener === opener && opener !== '/*') previousRun.to = to;
    else runs.push({ from: row, to, opener });
  }
  return runs.map(({ from, to, opener }) => ({
    from: findSummaryEnd(from, to, source),
    to,
    unit: 'comment line',
    markerPrefix: `${getIndent(source, from)}${opener === '/*' ? ' *' : opener} `,
    markerSuffix: opener === '/*' ? ' */' : undefined,
  }));
}

/** Comments that affect compilation, and are never folded. */
const COMPILER_DIRECTIVE = /^(\/\/go:|\/\/\/ *<reference|#!)/;

/** Returns the index after the first line in [`from`, `to`) that contains a word, or `to` if there is none. */
function findSummaryEnd(from: number, to: number, { lines }: SourceFile): number {
  const index = lines.all.slice(from, to).findIndex((line) => /\p{L}{2}/u.test(line));
  return index === -1 ? to : from + index + 1;
}
