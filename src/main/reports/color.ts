import { styleText } from 'node:util';

/** Applies an ANSI `format` to `text`, or returns it unchanged if color is disabled. */
export type TextStyler = (format: Parameters<typeof styleText>[0], text: string) => string;

/** Follows https://no-color.org and FORCE_COLOR. `isTerminal` is whether the output reaches a terminal. */
export function createTextStyler(isTerminal: boolean | undefined, env = process.env): TextStyler {
  const isSupported = env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : isTerminal && env.TERM !== 'dumb';
  return (format, text) => (isSupported && !env.NO_COLOR ? styleText(format, text, { validateStream: false }) : text);
}
