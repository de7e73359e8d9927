import type { TextSplice } from '../types.ts';

export const applySplice = (source: string, { start, end, text }: TextSplice): string =>
  source.slice(0, start) + text + source.slice(end);

export const createInsertSplice = (offset: number, text: string): TextSplice => ({ start: offset, end: offset, text });

/** Appends `lines` to `source`, which may lack a trailing newline. */
export const createAppendSplice = (source: string, lines: string): TextSplice =>
  createInsertSplice(source.length, source === '' || source.endsWith('\n') ? `${lines}\n` : `\n${lines}`);

export const findLineStartOffset = (text: string, offset: number): number =>
  text.slice(0, offset).lastIndexOf('\n') + 1;
