import { HeadroomError } from '../errors.ts';

const RANGE = /^(\d+)(?:\s*([-–:,]|\.\.)\s*(\d*))?$/;

/** Parses a 1-based inclusive range ("40-80", "40-" or "40") into 0-based indexes [`from`, `to`). */
export function parseRetrievalRange(
  argumentName: string,
  text: string,
  totalCount: number,
): [from: number, to: number] {
  const [, start, separator, end] = RANGE.exec(text.trim()) ?? [];
  const first = Number(start);
  const last = separator ? Number(end || Number.POSITIVE_INFINITY) : first;
  if (!(first >= 1 && last >= first)) {
    throw new HeadroomError(
      'invalid_request',
      `"${text}" is not a range. Count from 1, as in ${argumentName}="40-80".`,
    );
  }
  if (first > totalCount) {
    throw new HeadroomError(
      'invalid_request',
      `The original ends at ${totalCount}. Try ${argumentName}="1-${totalCount}".`,
    );
  }
  return [first - 1, Math.min(last, totalCount)];
}
