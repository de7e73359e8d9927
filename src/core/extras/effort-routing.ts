import { detectSeverity } from '../compress/shared/severity.ts';
import { splitEnvelope, unwrapPayload } from '../envelope/index.ts';
import { classifyToolCall } from '../tool-call/index.ts';
import type { ToolAction } from '../tool-call/types.ts';
import { findFirstNewEntryIndex } from '../wire/entries.ts';
import type { ConversationEntry, ToolCallEntry } from '../wire/types.ts';

const FAILURE_STATUS = /(?:exit(?:ed with)?[ _]code"?:? ?|<returncode>)-?[1-9]|^Script (?!completed)/im;
/** Their output quotes files, which may mention errors. A failure of the tool itself is on the first line. */
const FILE_QUOTING_ACTIONS: ToolAction[] = ['read', 'search', 'list', 'diff'];
/** A user's answer, a plan, a subagent's report and retrieved text all need full reasoning effort. */
const REASONING_ACTIONS: ToolAction[] = ['instruct', 'retrieve'];
const SCANNED_LINES_PER_END = 200;
const MAX_SCANNED_LINE_CHARS = 400;
const LOWERED_EFFORTS: Record<string, string> = { medium: 'low', high: 'low', xhigh: 'medium', max: 'medium' };

export const getLoweredEffort = (effort: string): string => LOWERED_EFFORTS[effort] ?? effort;

/** Whether the entries after the model's last turn are all tool results that show no failure. */
export function hasOnlySuccessfulResults(entries: readonly ConversationEntry[]): boolean {
  const newEntries = entries.slice(findFirstNewEntryIndex(entries));
  const callsById = new Map(entries.flatMap((entry) => (entry.type === 'call' ? [[entry.id, entry]] : [])));
  return (
    newEntries.length > 0 &&
    newEntries.every(
      (entry) => entry.type === 'result' && !entry.image && isSuccessfulResult(entry.text, callsById.get(entry.callId)),
    )
  );
}

function isSuccessfulResult(result: string, call?: ToolCallEntry): boolean {
  const { actions } = classifyToolCall(call);
  if (actions.some((action) => REASONING_ACTIONS.includes(action))) return false;
  const { prefix, payload, suffix } = splitEnvelope(result);
  const { fields = '', output = payload } = unwrapPayload(payload) ?? {};
  if (FAILURE_STATUS.test(`${prefix}\n${fields}\n${suffix}`)) return false;
  const lines = output.split('\n');
  const scannedLines = actions.every((action) => FILE_QUOTING_ACTIONS.includes(action))
    ? lines.slice(0, 1)
    : [...lines.splice(0, SCANNED_LINES_PER_END), ...lines.slice(-SCANNED_LINES_PER_END)];
  return !scannedLines.some((line) => detectSeverity(line.slice(0, MAX_SCANNED_LINE_CHARS)) === 'error');
}
