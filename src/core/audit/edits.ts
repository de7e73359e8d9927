import { extractWriteSource } from '../dedupe/write-sources.ts';
import { classifyToolCall, parseToolArguments } from '../tool-call/index.ts';
import { formatCallLabel } from '../tool-call/label.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import type { ConversationEntry, ToolCallEntry } from '../wire/types.ts';
import type { ConversationReplay } from './replay.ts';
import type { EditWithOmittedLines } from './types.ts';

const OLD_TEXT_KEYS = ['old_string', 'oldString', 'old_str', 'oldText'];
const PATCH_START = '*** Begin Patch';
/** Shorter lines, such as a closing brace, occur in almost any text. */
const MIN_LINE_CHARS = 8;

/** Returns the lines that the edit in `call` expects to find in the file. */
export function extractQuotedLines(call: ToolCallEntry): string[] {
  const args = parseToolArguments(call);
  const replaced = [args, ...toObjectArray(args.edits)].flatMap((edit) =>
    OLD_TEXT_KEYS.flatMap((key) => toStringOrEmpty(toObject(edit)[key]).split('\n')),
  );
  const patched = Object.values(args).flat().map(toStringOrEmpty).flatMap(extractPatchOldLines);
  return [...replaced, ...patched].map((line) => line.trim()).filter((line) => line.length >= MIN_LINE_CHARS);
}

function extractPatchOldLines(text: string): string[] {
  const start = text.indexOf(PATCH_START);
  if (start === -1) return [];
  const patch = text.slice(start, Math.max(start, text.lastIndexOf('*** End Patch')));
  // In Codex's code mode the patch is a string literal inside a script.
  const lines = patch.startsWith(`${PATCH_START}\\n`) ? unescapeStringLiteral(patch) : patch;
  return lines.split('\n').flatMap((line) => (/^[ -]/.test(line) ? line.slice(1) : []));
}

const unescapeStringLiteral = (literal: string): string =>
  literal.replace(/\\(.)/g, (_, letter: string) => ({ n: '\n', t: '\t', r: '' })[letter] ?? letter);

/**
 * Finds the `quotedLines` that compression omitted from a result and that are visible nowhere else in the history.
 * Returns `undefined` if there are none.
 */
export function findOmittedEditLines(
  call: ToolCallEntry,
  quotedLines: readonly string[],
  replay: ConversationReplay,
): Omit<EditWithOmittedLines, 'at'> | undefined {
  const sourceLabels = quotedLines.flatMap((line) => {
    const source = replay.lossyResults.findLast(({ result }) => containsLine(result.text, line));
    if (!source || containsLine(source.record.text ?? '', line)) return [];
    return replay.entries.findLast((entry) => containsLine(getVisibleText(entry, replay), line))
      ? []
      : source.record.label;
  });
  return sourceLabels[0] === undefined
    ? undefined
    : { edit: formatCallLabel(classifyToolCall(call)), hiddenBy: sourceLabels[0], lines: sourceLabels.length };
}

/** Also matches the JSON-escaped `line`, because Codex's results and scripts may embed a file in a JSON string. */
export const containsLine = (text: string, line: string): boolean =>
  text.includes(line) || (/["\\\t]/.test(line) && text.includes(JSON.stringify(line).slice(1, -1)));

const getVisibleText = (entry: ConversationEntry, replay: ConversationReplay): string =>
  entry.type === 'call' ? (extractWriteSource(entry)?.text ?? '') : (replay.getRecord(entry)?.text ?? entry.text);
