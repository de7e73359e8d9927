import type { Envelope } from './types.ts';

export const geminiCliEnvelope: Envelope = {
  prefixes: [
    /^Output too large\. Showing first[^\n]*\n/,
    /^<untrusted_context>\n(Output: )?/,
    /^\s?IMPORTANT: The file content has been truncated\.[\s\S]{0,1000}?--- FILE CONTENT \(truncated\) ---\n/,
  ],
  suffixes: [/(\n(Exit Code|Signal|Background PIDs|Process Group PGID): [^\n]*){0,4}\n<\/untrusted_context>\s*$/],
  notices: [/\.\.\. \[([\d,]+ characters omitted|Tool output collapsed[^[\]\n]*)\] \.\.\./g],
};
