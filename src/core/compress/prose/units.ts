import { alignToCodePoint } from '../../text/lines.ts';
import type { DocumentBlock } from './blocks.ts';

/** The unit of selection: a sentence of an exact paragraph, or any other block. */
export interface ProseUnit {
  text: string;
  block: DocumentBlock;
  /** The offset of `text` in `block.text`. */
  offset: number;
  /** The heading of the enclosing section. */
  heading?: ProseUnit;
}

/** `Intl.Segmenter` takes quadratic time on long text, so the text is segmented in windows. */
const WINDOW_CHARS = 1500;
/** An initial, title or ordinal, after which the segmenter incorrectly ends a sentence: "E.", "Dr.", "3.". */
const TRAILING_ABBREVIATION = /(?:^|[\s(.])(?:\p{L}|\p{Lu}\p{Ll}{1,2}|\d{1,2}|vs|ca|bzw|Prof)\.\s*$/u;
/** A shorter fragment is merged with the next sentence. */
const MIN_SENTENCE_CHARS = 12;

let segmenter: Intl.Segmenter | undefined;

/** Splits `text`, in any script, into sentences whose concatenation equals `text`. */
export function splitSentences(text: string): string[] {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'sentence' });
  const unwrapped = text.replace(/[\r\n]/g, ' ');
  const sentences: string[] = [];
  let start = 0;
  for (let from = 0; from < text.length; from = Math.max(start, from + WINDOW_CHARS / 2)) {
    const offset = alignToCodePoint(text, from);
    for (const { index } of segmenter.segment(unwrapped.slice(offset, offset + WINDOW_CHARS))) {
      const end = offset + index;
      if (index === 0 || end - start < MIN_SENTENCE_CHARS || TRAILING_ABBREVIATION.test(unwrapped.slice(end - 8, end)))
        continue;
      sentences.push(text.slice(start, end));
      start = end;
    }
    if (offset + WINDOW_CHARS >= text.length) break;
  }
  return [...sentences, text.slice(start)];
}

/** Text converted from HTML differs from its source, so only the whole block has a known range. */
export const isExactParagraph = ({ type, text, span }: DocumentBlock): boolean =>
  type === 'text' && span[1] - span[0] === text.length;

export function splitProseUnits(blocks: readonly DocumentBlock[]): ProseUnit[] {
  const units: ProseUnit[] = [];
  let heading: ProseUnit | undefined;
  for (const block of blocks) {
    const { depth, isBoilerplate } = block;
    while (depth && !isBoilerplate && (heading?.block.depth ?? 0) >= depth) heading = heading?.heading;
    let offset = 0;
    for (const text of isExactParagraph(block) && !isBoilerplate ? splitSentences(block.text) : [block.text]) {
      units.push({ text, block, offset, heading: isBoilerplate ? undefined : heading });
      offset += text.length;
    }
    if (depth && !isBoilerplate) heading = units.at(-1);
  }
  return units;
}

/** Returns the headings of the enclosing sections, innermost first. */
export const getAncestorHeadings = ({ heading }: ProseUnit): ProseUnit[] =>
  heading ? [heading, ...getAncestorHeadings(heading)] : [];
