import type { Envelope } from './types.ts';

export const opencodeEnvelope: Envelope = {
  prefixes: [
    /^<path>[^\n]*<\/path>\n<type>\w+<\/type>\n<(content|entries)>\n?/,
    /^<file>\n/,
    /^\.\.\.output truncated\.\.\.\n\nFull output saved to: [^\n]*\n\n/,
  ],
  suffixes: [
    /\n\n\((End of file|Showing lines|Output capped|File has more lines)[^\n]*\n<\/(content|file)>/,
    /\n<\/entries>\s*$/,
    /\n<(bash|shell)_metadata>/,
    /\n\.\.\.\d+ (lines|bytes) truncated\.\.\.\n/,
  ],
};
