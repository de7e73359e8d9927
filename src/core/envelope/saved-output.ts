import { splitEnvelope } from './index.ts';

/** The notices of Claude Code, Gemini CLI, OpenCode and Copilot CLI, which start a result that they have truncated. */
const SAVED_OUTPUT_NOTICES = [
  /^<persisted-output>\nOutput too large[^\n]*? Full output saved to: ([^\n]+)\n(?:\nPreview[^\n]*\n)?/,
  /^Output too large\. Showing first[^\n]*? For full output see: ([^\n]+)\n/,
  /^\.\.\.output truncated\.\.\.\n\nFull output saved to: ([^\n]+)\n\n?/,
  /^Output too large to read at once[^\n]*? Saved to: ([^\n]+)\n/,
];
const PREVIEW_END = /(?:\n\.\.\.)?\n<\/persisted-output>/;
const PREVIEW_SAMPLE_CHARS = 400;
const PREVIEW_END_SAMPLE_CHARS = 80;

const findNotice = (result: string): RegExpExecArray | undefined =>
  SAVED_OUTPUT_NOTICES.map((notice) => notice.exec(result)).find(Boolean) ?? undefined;

/** Returns the file in which the agent says it saved the complete output. The path is untrusted text. */
export const findSavedOutputPath = (result: string): string | undefined => findNotice(result)?.[1]?.trim();

/**
 * Returns `result` as it would be without the agent's truncation, with its wrapper text such as the exit code. Returns
 * `undefined` if the preview is not part of `savedText`, as when a tool's output imitates the notice.
 */
export function restoreSavedOutput(result: string, savedText: string): string | undefined {
  const preview = result.slice(findNotice(result)?.[0].length).replace(PREVIEW_END, '');
  const { prefix, payload, suffix } = splitEnvelope(preview);
  // A file that is still being written lacks the preview's end, which may be the verdict.
  const samples = [payload.slice(0, PREVIEW_SAMPLE_CHARS), payload.trimEnd().slice(-PREVIEW_END_SAMPLE_CHARS)];
  return samples.every((sample) => sample.trim() && savedText.includes(sample.trim()))
    ? prefix + splitEnvelope(savedText).payload + suffix
    : undefined;
}
