import type { CharRange } from '../../../../main/api/index.ts';
import { findMatchRanges } from './find.ts';

/** A match may continue on the next line of the display, so this much text around a range is searched too. */
const MATCH_CONTEXT_CHARS = 200;

interface HighlightedTextProps {
  text: string;
  /** The short part of `text` to render. By default, all of it. */
  range?: CharRange;
  pattern?: RegExp;
  /** The class of the character at an offset into `text`. */
  getClassName?(offset: number): string;
}

/** Renders slices of `text` as text nodes, with each match of `pattern` highlighted. */
export function HighlightedText({ text, range, pattern, getClassName = () => '' }: HighlightedTextProps) {
  const [start, end] = range ?? [0, text.length];
  const contextStart = Math.max(0, start - MATCH_CONTEXT_CHARS);
  const context = text.slice(contextStart, end + MATCH_CONTEXT_CHARS);
  const isMatch = new Uint8Array(context.length);
  for (const matchRange of findMatchRanges(context, pattern)) isMatch.fill(1, ...matchRange);

  // A match is one element, whatever tokens it spans.
  const getStyle = (offset: number) => (isMatch[offset - contextStart] ? undefined : getClassName(offset));
  const elements = [];
  for (let from = start, to = start + 1; from < end; from = to++) {
    const className = getStyle(from);
    while (to < end && getStyle(to) === className) to++;
    const Tag = className === undefined ? 'mark' : 'span';
    elements.push(
      <Tag key={from} className={className || undefined}>
        {text.slice(from, to)}
      </Tag>,
    );
  }
  return elements;
}
