/** Splits on whitespace, so that long word lists can be written as one string. */
export const splitWords = (words: string): string[] => words.trim().split(/\s+/);

/** Turns whitespace-separated `words` into a regular expression alternation. */
export const createAlternation = (words: string): string => splitWords(words).join('|');
