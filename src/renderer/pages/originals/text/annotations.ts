import type { CharRange, RangeAnnotation } from '../../../../main/api/index.ts';
import { REASON_EXPLANATIONS } from './reasons.ts';

/** What became of a character. A `replaced` one repeats other text, to which a marker refers. */
export type CharacterStatus = 'sent' | 'replaced' | 'omitted';

export interface RangeSummary {
  status: CharacterStatus | 'partial';
  /** Why the range was kept: a key of `REASON_EXPLANATIONS`. */
  reason?: string;
}

const MARKER = /«[^«»\n]*»/g;
/** The codes in an index. Higher ones are sent text with a reason. */
const [SENT, REPLACED, OMITTED, FIRST_REASON] = [0, 1, 2, 3];
const REASONS = [...REASON_EXPLANATIONS.keys()];
/** A record's range leaves out the indentation and the comma of its line. */
const SEPARATORS = ' \t\r\n,';

/** Finds the markers in `sent`. A tool's own «quotation» looks the same, and is only styled like one. */
export const findMarkerRanges = (sent: string): CharRange[] =>
  Array.from(sent.matchAll(MARKER), ({ index, 0: { length } }) => [index, index + length]);

const getRangeLength = ([start, end]: CharRange): number => end - start;

/** Looks up the stored `marks` of `text` by offset, in constant time. */
export class AnnotationIndex {
  readonly #text: string;
  readonly #codes: Uint8Array;
  /** The markers that stand for replaced text. */
  readonly referenceMarkers = new Set<string>();

  constructor(text: string, marks: readonly RangeAnnotation[], sent: string) {
    this.#text = text;
    this.#codes = new Uint8Array(text.length);
    const markers = new Set(sent.match(MARKER));
    const omissions = marks.filter(({ dropped }) => dropped);
    const keptMarks = marks.filter(({ dropped }) => !dropped);
    // An inner mark takes precedence over an outer one, and an omission over both.
    for (const { span, why = '' } of keptMarks.sort((a, b) => getRangeLength(b.span) - getRangeLength(a.span))) {
      const marker = `«${why.replace(/[«»]/g, '"')}»`;
      if (markers.has(marker)) {
        this.referenceMarkers.add(marker);
        this.#codes.fill(REPLACED, ...span);
      } else {
        // Without an omission, nothing was selected.
        const hasReason = omissions.length > 0 && REASON_EXPLANATIONS.has(why);
        this.#codes.fill(hasReason ? FIRST_REASON + REASONS.indexOf(why) : SENT, ...span);
      }
    }
    for (const { span } of omissions) this.#codes.fill(OMITTED, ...span);
  }

  getStatus(offset: number): CharacterStatus {
    const code = this.#codes[offset];
    return code === OMITTED ? 'omitted' : code === REPLACED ? 'replaced' : 'sent';
  }

  summarizeRange(start: number, end: number): RangeSummary {
    // An escaped line break separates the lines of a JSON string, and belongs to neither.
    const contentEnd = this.#text.endsWith('\\n', end) ? end - 2 : end;
    let [hasSent, hasReplaced, hasOmitted, reasonCode] = [false, false, false, 0];
    for (let offset = start, previousCode = -1; offset < contentEnd; offset++) {
      const code = this.#codes[offset] as number;
      if (code === previousCode || SEPARATORS.includes(this.#text.charAt(offset))) continue;
      previousCode = code;
      if (code === OMITTED) hasOmitted = true;
      else if (code === REPLACED) hasReplaced = true;
      else [hasSent, reasonCode] = [true, reasonCode || code];
    }
    const reason = reasonCode ? REASONS[reasonCode - FIRST_REASON] : undefined;
    if (hasOmitted) return { status: hasSent || hasReplaced ? 'partial' : 'omitted', reason };
    if (hasSent || hasReplaced) return { status: hasSent ? 'sent' : 'replaced', reason };
    // A range that ends with a blank line contains only the line break before it.
    return { status: this.getStatus(start) === 'sent' ? this.getStatus(start - 1) : this.getStatus(start) };
  }
}
