import { splitEnvelope } from '../envelope/index.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { classifyToolCall, serializeToolInput } from '../tool-call/index.ts';
import type { ToolCallInfo } from '../tool-call/types.ts';
import type { TranscriptResultEntry, TranscriptSession } from '../transcripts/types.ts';
import { hashText } from '../util/hash.ts';
import type { ToolCallEntry } from '../wire/types.ts';
import { classifyToolResult, type FailureKind } from './failures.ts';

/** One tool call and its outcome. It contains no result text, so none can reach the advice. */
export interface ToolCallStep extends ToolCallInfo {
  at: number;
  /** Number of the response in the session that made the call. */
  turn: number;
  failure?: FailureKind;
  succeeded: boolean;
  /** The program in the command that the shell could not find. */
  missingProgram?: string;
  outputHash: string;
  /** Estimated tokens of the call and its result. */
  tokens: number;
}

export interface SessionActivity {
  agent: string;
  directory: string;
  steps: ToolCallStep[];
}

const COMMAND_NOT_FOUND =
  /command not found: ([\w.+-]{1,40})|([\w.+-]{1,40})(?:: (?:command )?not found|' is not recognized)/;
/** Matches a program name at the start of a command. */
const COMMAND_START = /(?:^|[;&|(\n])\s*(?:sudo |\w+=\S* )*([\w.+-]+)/g;
const WRITING_COMMAND = /\b(install|add|sync|mkdir|chmod|mv|cp|checkout|pull|clone|tee|sed -i|perl -\w*i)\b/;
const REDIRECTION = /(?<![2&])>\s*(?!\/dev|&)/;
/** Maximum distance, in steps, between a failure and the success that fixes it. */
const LOOKAHEAD_STEP_COUNT = 8;

export async function collectSessionActivity({ agent, turns }: TranscriptSession): Promise<SessionActivity> {
  const activity: SessionActivity = { agent, directory: '', steps: [] };
  const pendingCalls = new Map<string, ToolCallEntry>();
  let callPosition = { at: 0, turn: 0 };
  for await (const { inputEntries, responseEntries, request, directory, isDuplicate } of turns) {
    activity.directory ||= directory;
    for (const call of pendingCalls.values()) {
      const parts = inputEntries.filter(
        (entry): entry is TranscriptResultEntry => 'callId' in entry && entry.callId === call.id,
      );
      if (parts.length > 0) activity.steps.push({ ...callPosition, ...createStep(call, parts) });
    }
    pendingCalls.clear();
    for (const entry of isDuplicate ? [] : responseEntries)
      if (entry.type === 'call') pendingCalls.set(entry.id, entry);
    callPosition = { at: request?.at ?? 0, turn: callPosition.turn + 1 };
  }
  return activity;
}

function createStep(call: ToolCallEntry, parts: readonly TranscriptResultEntry[]): Omit<ToolCallStep, 'at' | 'turn'> {
  const callInfo = classifyToolCall(call);
  const text = parts.map((part) => part.text).join('');
  const failed = parts.some((part) => part.failed);
  const { failure, succeeded, errorText } = classifyToolResult({ text, failed }, callInfo);
  const candidateNames = COMMAND_NOT_FOUND.exec(failure === 'no-program' ? errorText : '')?.slice(1);
  return {
    ...callInfo,
    failure,
    succeeded,
    missingProgram:
      candidateNames && extractProgramNames(callInfo.command ?? '').find((program) => candidateNames.includes(program)),
    outputHash: hashText(splitEnvelope(text).payload),
    tokens: estimateTokens(text) + estimateTokens(serializeToolInput(call)),
  };
}

export const extractProgramNames = (command: string): string[] =>
  [...command.matchAll(COMMAND_START)].flatMap(([, program]) => program ?? []);

/** Whether the step may have modified a file, after which a repeated call can return a different result. */
export const mayModifyFiles = ({ actions, command = '', succeeded }: ToolCallStep): boolean =>
  succeeded && (actions.includes('edit') || WRITING_COMMAND.test(command) || REDIRECTION.test(command));

export const getFollowingSteps = (steps: readonly ToolCallStep[], index: number): ToolCallStep[] =>
  steps.slice(index + 1, index + 1 + LOOKAHEAD_STEP_COUNT);
