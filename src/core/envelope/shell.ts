import type { Envelope } from './types.ts';

/** Small agents that wrap a plain shell: mini-swe-agent and pi. */
export const shellAgentEnvelope: Envelope = {
  prefixes: [
    /^<returncode>-?\d+<\/returncode>\n(<output>\n)?/,
    /^<warning>[\s\S]{0,2000}?<\/warning>\s*<output_head>\n/,
  ],
  suffixes: [
    /\n?<\/output(_tail)?>\s*$/,
    /\n\n\[(\d+ more lines in file|Showing lines \d+)[^\n]*\]\s*$/,
    /\n\nCommand exited with code \d+\s*$/,
  ],
  notices: [/<\/output_head>\s*<elided_chars>[^<]*<\/elided_chars>\s*<output_tail>/g],
};
