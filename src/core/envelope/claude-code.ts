import { parseToolArguments } from '../tool-call/index.ts';
import type { ToolCall } from '../tool-call/types.ts';
import type { Envelope, HeaderRewrite } from './types.ts';

export const claudeCodeEnvelope: Envelope = {
  prefixes: [
    /^(Error: )?Exit code \d+\n/,
    /^<persisted-output>\n[^\n]*\n\nPreview[^\n]*\n/,
    /^<system-reminder>[\s\S]*?<\/system-reminder>\n*/,
    /^[^\n]{0,600}Here's the result of running `cat -n`[^\n]*\n/,
  ],
  suffixes: [
    /\n\n?<system-reminder>/,
    /\n<\/persisted-output>/,
    /\n\[Showing results with pagination[^\n]*\s*$/,
    /\nShell cwd was reset to [^\n]*\s*$/,
  ],
  notices: [/\.\.\. \[\d+ (characters|lines) truncated\] \.\.\./g],
  shortenHeader: removeEchoedPath,
};

/** The confirmation of an edit repeats the absolute path of the call, which costs more than the rest of it. */
function removeEchoedPath(result: string, call: ToolCall): HeaderRewrite | undefined {
  if (call.name !== 'Edit' && call.name !== 'Write') return undefined;
  const path = parseToolArguments(call).file_path;
  return [
    { header: `The file ${path} has been updated`, replacement: 'The file has been updated' },
    { header: `File created successfully at: ${path}`, replacement: 'File created successfully' },
  ].find(({ header }) => result.startsWith(header) && /^(\.? |\.?$)/.test(result.slice(header.length)));
}
