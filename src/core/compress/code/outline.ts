import type { Node } from 'web-tree-sitter';
import { estimateTokens } from '../../tokens/estimate.ts';
import {
  type CodeFold,
  findDocstring,
  foldBrackets,
  foldComments,
  foldConstructor,
  foldDocstring,
  foldIndentedBlock,
  foldMacro,
  type SourceFile,
} from './folds.ts';
import { getDefinitionName } from './syntax.ts';

const COMMENT_NODE_TYPES = ['comment', 'line_comment', 'block_comment'];
/** Approximate cost of a marker, with or without a line range. A smaller fold would save no tokens. */
const MARKER_TOKENS_BY_UNIT = { 'body line': 16, 'data line': 16, 'comment line': 10 };
const MIN_DATA_LITERAL_LINES = 12;
/** An anonymous function that spans this ratio of the file wraps a module or test suite, so it is not folded. */
const MIN_WRAPPER_RATIO = 0.5;

/** Returns the folds of an outline in source order. Functions in `requestedNames` are not folded. */
export function computeOutlineFolds(root: Node, source: SourceFile, requestedNames: ReadonlySet<string>): CodeFold[] {
  const { functionNodeTypes, dataLiteralNodeTypes, isIndentationBased } = source.language;
  const folds: CodeFold[] = [];
  const comments: Node[] = [];
  const docstringBlocks = isIndentationBased ? [root] : [];

  // Nodes arrive in pre-order, so one that starts before this index is inside a node that was already processed.
  let processedEndIndex = 0;
  for (const node of root.descendantsOfType([
    ...functionNodeTypes,
    ...dataLiteralNodeTypes,
    ...COMMENT_NODE_TYPES,
    'class_definition',
  ])) {
    if (node.startIndex < processedEndIndex) continue;
    if (COMMENT_NODE_TYPES.includes(node.type)) comments.push(node);
    else if (node.type === 'class_definition') docstringBlocks.push(node.childForFieldName('body') ?? node);
    else if (!functionNodeTypes.includes(node.type)) {
      const fold = isLongDataLiteral(node, source) ? foldBrackets(node, 'data line', source) : undefined;
      if (!fold) continue;
      folds.push(fold);
      processedEndIndex = node.endIndex;
    } else {
      const name = getDefinitionName(node);
      const isWrapper = !name && node.endIndex - node.startIndex > root.endIndex * MIN_WRAPPER_RATIO;
      if (isWrapper && node.childForFieldName('body')?.descendantsOfType(functionNodeTypes).length) continue;
      const fold = name && requestedNames.has(name) ? undefined : foldFunctionBody(node, source);
      if (fold) folds.push(fold);
      processedEndIndex = node.endIndex;
    }
  }
  const docstrings = docstringBlocks.flatMap((block) => findDocstring(block) ?? []);
  return [...folds, ...foldComments(comments, source), ...docstrings.map((node) => foldDocstring(node, source))]
    .filter(({ from, to, unit }) => estimateTokens(source.lines.slice(from, to)) > MARKER_TOKENS_BY_UNIT[unit])
    .sort((a, b) => a.from - b.from);
}

const isLongDataLiteral = (node: Node, { language }: SourceFile): boolean =>
  node.endPosition.row - node.startPosition.row > MIN_DATA_LITERAL_LINES &&
  node.descendantsOfType(language.functionNodeTypes).length === 0;

function foldFunctionBody(definition: Node, source: SourceFile): CodeFold | undefined {
  if (definition.type === 'preproc_function_def') return foldMacro(definition, source);
  const body = definition.childForFieldName('body');
  if (!body) return undefined;
  if (source.language.isIndentationBased) return foldIndentedBlock(definition, body, source);
  return foldConstructor(body, source) ?? foldBrackets(body, 'body line', source);
}
