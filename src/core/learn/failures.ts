import { splitEnvelope, unwrapPayload } from '../envelope/index.ts';
import type { ToolAction, ToolCallInfo } from '../tool-call/types.ts';
import type { TranscriptResultEntry } from '../transcripts/types.ts';

/** Error messages of agents and shells by failure kind. The first match wins. */
const FAILURE_PATTERNS = {
  unread: /has not been read yet|must (first )?read (the )?file/i,
  stale: /has been modified since/i,
  mismatch:
    /String to replace not found|oldString not found|Could not find (oldString|the exact text)|Failed to find expected lines|0 occurrences found|did not appear verbatim/i,
  ambiguous: /Found \d+ matches of the string|multiple (matches|occurrences)/i,
  'too-large': /exceeds maximum allowed (tokens|size)/i,
  glob: /^(zsh|\(eval\)):\d+: no matches found/m,
  'no-program': /command not found|^\S*sh: \d+: \S+: not found|is not recognized as (an internal|the name)/m,
  'no-module': /No module named|Cannot find (module|package)|externally-managed-environment/,
  'no-script': /Missing script|No rule to make target|Script not found|Command "[^"\n]{1,80}" not found/i,
  usage: /(unknown|unrecognized|invalid|illegal|unexpected) (option|flag|argument|command|switch)/i,
  network: /Could not resolve host|connect to [^\n]{1,80}(timed out|refused)|\bENOTFOUND|Network is unreachable/i,
  timeout: /command[^\n]{0,300}timed out|exceed(ing|ed)( the)? timeout|tool call timed out/i,
  denied: /permission denied|operation not permitted|\bEACCES/i,
  'no-path':
    /no such file or directory|(file|path) does not exist|file not found|\bENOENT|not a git repository|(does not contain|cannot find) main module|could not find `Cargo.toml`/i,
};

const FAILURE_KINDS = Object.keys(FAILURE_PATTERNS) as (keyof typeof FAILURE_PATTERNS)[];

export type FailureKind = keyof typeof FAILURE_PATTERNS | 'other';

/** Exit status formats of the agents. `TOOL_ERROR` covers failures that are reported without a status. */
const EXIT_STATUS =
  /^(?:Error: )?(?:exit code:?|Process exited with code|\[Command finished with exit code|<returncode>) ?(-?\d+)|"exit_code": ?(-?\d+)/im;
const TOOL_ERROR = /^(<tool_use_error>|ERROR:|Error:|apply_patch verification failed|Script failed)/;
const UNFINISHED = /^Process running with session ID|^Command running in background|^Script running/m;
const FILE_PRINTING_ACTIONS: ToolAction[] = ['read', 'search', 'diff', 'log'];
const SHELL_ERROR = /^[\w/()]+:[^\n]{0,300}(no such file|not found|no matches found)/i;
/** Errors are reported at the start or end of the output. The middle may only quote one. */
const HEAD_TAIL_CHARS = 1000;
const MAX_ERROR_OUTPUT_CHARS = 600;

export interface ResultClassification {
  failure?: FailureKind;
  /** The call is known to have completed without an error. */
  succeeded: boolean;
  /** The part of the result that was searched for the cause. It is never copied into advice. */
  errorText: string;
}

export function classifyToolResult(
  { text, failed }: Pick<TranscriptResultEntry, 'text' | 'failed'>,
  callInfo: ToolCallInfo,
): ResultClassification {
  const { payload } = splitEnvelope(text);
  const wrapped = unwrapPayload(payload);
  const statusText = getHeadAndTail(`${wrapped?.fields ?? ''}\n${text}`);
  const errorText = getHeadAndTail(wrapped?.output ?? text);
  const findFailureKind = () => FAILURE_KINDS.find((kind) => FAILURE_PATTERNS[kind].test(errorText));
  const hasNonzeroExit = callInfo.command !== undefined && parseExitStatus(statusText) !== 0;
  let failure: FailureKind | undefined;
  if (failed || hasNonzeroExit || TOOL_ERROR.test(text)) failure = findFailureKind() ?? 'other';
  else if (mayBeErrorOutput(wrapped?.output ?? payload, callInfo)) failure = findFailureKind();
  return { failure, succeeded: !failure && !UNFINISHED.test(statusText), errorText };
}

function parseExitStatus(text: string): number {
  const [, plain, json] = EXIT_STATUS.exec(text) ?? [];
  return Number(plain ?? json ?? 0);
}

/**
 * Detects a failure whose exit status a pipe has hidden: the output is short and consists of the error message. File
 * content that only quotes an error does not count.
 */
function mayBeErrorOutput(output: string, { command, actions }: ToolCallInfo): boolean {
  if (command === undefined || output.length >= MAX_ERROR_OUTPUT_CHARS) return false;
  return !actions.some((action) => FILE_PRINTING_ACTIONS.includes(action)) || SHELL_ERROR.test(output);
}

const getHeadAndTail = (text: string): string =>
  text.length > 2 * HEAD_TAIL_CHARS ? `${text.slice(0, HEAD_TAIL_CHARS)}\n${text.slice(-HEAD_TAIL_CHARS)}` : text;
