import type { Segment, TextSegment } from '../../types.ts';
import { computeNodeSignature } from '../compare.ts';
import type { JsonNode } from '../tree.ts';

/** Shorter values are cheaper to repeat than to alias. Very long ones seldom repeat and are slow to compare. */
const MIN_ALIASED_CHARS = 32;
const MAX_ALIASED_CHARS = 10_000;

/** Builds segments from text and markers, and replaces repeats of a long value with an alias (`&1`, `*1`). */
export class SegmentBuilder {
  readonly #chunks: (string | Segment)[] = [];
  readonly #anchorsBySignature = new Map<string, { chunkIndex: number; label?: number }>();
  anchorCount = 0;

  append(chunk: string | Segment): void {
    this.#chunks.push(chunk);
  }

  startLine(node?: JsonNode, syntax?: RegExp): void {
    this.#chunks.push({ type: 'shown', text: '', span: node && [node.start, node.end], reason: node?.reason, syntax });
  }

  /** Writes an alias and returns `true` if `node` was written before. Otherwise the caller must write `node` next. */
  tryWriteAlias(node: JsonNode): boolean {
    if (node.size <= MIN_ALIASED_CHARS || node.size > MAX_ALIASED_CHARS) return false;
    const signature = computeNodeSignature(node);
    const anchor = this.#anchorsBySignature.get(signature);
    if (!anchor) {
      this.#anchorsBySignature.set(signature, { chunkIndex: this.#chunks.push('') - 1 });
      return false;
    }
    anchor.label ??= ++this.anchorCount;
    this.#chunks[anchor.chunkIndex] = `&${anchor.label} `;
    this.append(`*${anchor.label}`);
    return true;
  }

  build(): Segment[] {
    const segments: Segment[] = [];
    let openSegment: TextSegment | undefined;
    for (const chunk of this.#chunks) {
      if (typeof chunk !== 'string') {
        openSegment = chunk.type === 'shown' ? { ...chunk } : undefined;
        segments.push(openSegment ?? chunk);
      } else if (openSegment) openSegment.text += chunk;
      else {
        openSegment = { type: 'shown', text: chunk, inline: true };
        segments.push(openSegment);
      }
    }
    return segments;
  }
}

/** Shows the text from `start` to `end` unless it is blank. The line breaks at its ends separate segments anyway. */
export function createVerbatimSegments(text: string, start: number, end: number): Segment[] {
  const shownText = text.slice(start, end).replace(/^\r?\n|\r?\n$/g, '');
  return shownText.trim() ? [{ type: 'shown', text: shownText, span: [start, end] }] : [];
}
