import type { CharRange } from '../compress/types.ts';

export type VerifierCheck =
  'coverage' | 'decoding' | 'rule' | 'count' | 'pattern' | 'summary' | 'failure' | 'reference';

/** A failed check. Its message may quote the original, so only `check` may be logged or stored. */
export class Rejection extends Error {
  readonly check: VerifierCheck;

  constructor(check: VerifierCheck, message: string) {
    super(message);
    this.check = check;
  }
}

const MAX_QUOTED_CHARS = 160;

export const quoteRange = (text: string, [start, end]: CharRange): string =>
  `${JSON.stringify(text.slice(start, Math.min(end, start + MAX_QUOTED_CHARS)))} at ${start}-${end}`;
