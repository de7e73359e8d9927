import { Lines } from '../../text/lines.ts';
import { classifyFile } from '../../tool-call/file-class.ts';
import { hasRewrittenSegment } from '../segments.ts';
import { isSourceOrDocument } from '../shared/source-detection.ts';
import type { CompressedContent, Compressor, Segment } from '../types.ts';
import { collapseCommandEcho, collapseRedundantLines, compressProgramOutput } from './collapse.ts';
import { compressLockFile } from './lock-file.ts';

/** The fallback compressor for any program output. It removes repetition, and knows no tool's format. */
export const compressText: Compressor = (payload, context) => {
  const isGenerated = context.callInfo.files.some((file) => classifyFile(file) === 'generated');
  if (isGenerated && !context.allowedRules.includes('ranked')) return undefined;
  const lines = new Lines(payload);
  if (isGenerated) return createTextContent(compressLockFile(lines, context) ?? collapseRedundantLines(lines, context));
  if (isSourceOrDocument(payload)) return createTextContent(collapseCommandEcho(lines, context));
  return createTextContent(compressProgramOutput(lines, context, false));
};

const createTextContent = (segments: Segment[] | undefined): CompressedContent | undefined =>
  segments && hasRewrittenSegment(segments) ? { kind: 'text', segments } : undefined;
