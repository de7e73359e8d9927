import type { Node } from 'web-tree-sitter';
import { Lines } from '../../text/lines.ts';
import { createNoteSegment } from '../segments.ts';
import { applyRewrites, type LineRewrite } from '../shared/line-ranges.ts';
import type { Compressor, Segment } from '../types.ts';
import type { CodeFold, SourceFile } from './folds.ts';
import { detectLanguage, findLanguageByExtension } from './languages.ts';
import { computeOutlineFolds } from './outline.ts';
import { extractIdentifiers, findSyntaxErrors, withSyntaxTree } from './syntax.ts';

/** Above this ratio of characters in syntax errors, the language detected for an unnamed file is rejected. */
const MAX_SYNTAX_ERROR_RATIO = 0.05;

/** Compresses a source file to its outline. Functions named in `query` keep their bodies. */
export const compressCode: Compressor = async (payload, { level, allowedRules, callInfo, query }) => {
  const [file, ...otherFiles] = callInfo.files;
  if (level !== 'aggressive' || !allowedRules.includes('ranked')) return undefined;
  if (callInfo.hasExplicitLimit || otherFiles.length > 0) return undefined;
  const language = file ? findLanguageByExtension(file) : detectLanguage(payload);
  if (!language) return undefined;

  const source = { lines: new Lines(payload), language };
  const requestedNames = new Set(extractIdentifiers(query));
  const parsed = await withSyntaxTree(payload, language, (root) =>
    file || hasFewSyntaxErrors(root)
      ? { folds: computeOutlineFolds(root, source, requestedNames), errorCount: findSyntaxErrors(root).length }
      : undefined,
  );
  if (!parsed?.folds.length) return undefined;

  const segments = buildOutlineSegments(parsed.folds, source);
  const outline = segments
    .map((segment) => (segment.inline ? '' : '\n') + (segment.type === 'shown' ? segment.text : ''))
    .join('');
  const errorCount = await withSyntaxTree(outline, language, (root) => findSyntaxErrors(root).length);
  return errorCount !== undefined && errorCount <= parsed.errorCount ? { kind: 'code', segments } : undefined;
};

const hasFewSyntaxErrors = (root: Node): boolean =>
  findSyntaxErrors(root).reduce((charCount, { startIndex, endIndex }) => charCount + endIndex - startIndex, 0) <=
  root.endIndex * MAX_SYNTAX_ERROR_RATIO;

function buildOutlineSegments(folds: readonly CodeFold[], { lines, language }: SourceFile): Segment[] {
  const rewrites = folds.map((fold) => createFoldRewrite(fold, lines));
  const legend = createNoteSegment(
    "an outline; ranges are the file's line numbers. Retrieve a function by symbol=NAME",
  );
  return [
    ...applyRewrites(lines, rewrites),
    { type: 'shown', text: language.isIndentationBased ? '# ' : '// ' },
    { ...legend, inline: true },
  ];
}

function createFoldRewrite({ from, to, unit, markerPrefix, markerSuffix }: CodeFold, lines: Lines): LineRewrite {
  const rule = { name: 'ranked', firstLine: unit === 'comment line' ? undefined : from + 1 } as const;
  const segments: Segment[] = [
    { type: 'shown', text: markerPrefix },
    { type: 'gap', rule, count: to - from, unit, span: lines.getRange(from, to), inline: true },
  ];
  if (markerSuffix) segments.push({ type: 'shown', text: markerSuffix, inline: true });
  return { from, to, segments };
}
