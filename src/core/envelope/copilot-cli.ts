import type { Envelope } from './types.ts';

export const copilotCliEnvelope: Envelope = {
  prefixes: [/^Output too large to read at once[\s\S]{0,1000}?Preview[^\n]*\n/],
  suffixes: [/\n<(shellId: |exited with exit code |command with )[^\n]*>\s*$/],
  notices: [/\.\.\. \d+ more match\(es\) omitted in this file/g],
};
