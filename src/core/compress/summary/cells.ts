const MAX_TEMPLATE_CHARS = 200;
const BLANK_VALUES = new Set(['', 'null', 'NULL', 'None', '<none>', 'N/A', 'NA', 'NaN', '-', '[]', '{}']);

/** Cells that start with a digit are rejected before the set lookup, which would have to hash each one. */
export const isBlankCell = (cell: string): boolean =>
  cell.length <= 6 && !(cell.charCodeAt(0) >= 0x30 && cell.charCodeAt(0) <= 0x39) && BLANK_VALUES.has(cell);

/** Masks the numbers and ids that vary between occurrences of a message. */
export const maskVariableTokens = (cell: string): string => cell.replace(/\b[a-z-]{0,24}\d[\w.:-]*/gi, '0');

/** Returns what messages of one template have in common. */
export const normalizeMessage = (cell: string): string => maskVariableTokens(cell.slice(0, MAX_TEMPLATE_CHARS));

/** Formats `cells` as one pipe-separated line. */
export const formatPipeRow = (cells: readonly string[]): string =>
  cells.map((cell) => (/[|\n]|^"/.test(cell) ? JSON.stringify(cell) : cell)).join('|');
