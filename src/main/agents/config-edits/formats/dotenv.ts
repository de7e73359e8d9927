import { parseEnv } from 'node:util';
import type { ConfigFormat } from '../types.ts';
import { createAppendSplice } from './splice.ts';

export const dotenvFormat: ConfigFormat = {
  parse: parseEnv,

  createSplice(text, [name], value) {
    const line = `${name}=${value}`;
    const match = [...text.matchAll(new RegExp(`^([ \\t]*(?:export )?)${name}[ \\t]*=.*(\\n?)`, 'gm'))].at(-1);
    if (!match) return createAppendSplice(text, line);
    const [matchedText, prefix, lineBreak] = match;
    return {
      start: match.index,
      end: match.index + matchedText.length,
      text: value === undefined ? '' : prefix + line + lineBreak,
    };
  },
};
