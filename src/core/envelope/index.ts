import type { ToolCall } from '../tool-call/types.ts';
import { memoizeLatest } from '../util/memoize.ts';
import { claudeCodeEnvelope } from './claude-code.ts';
import { codexEnvelope } from './codex.ts';
import { copilotCliEnvelope } from './copilot-cli.ts';
import { geminiCliEnvelope } from './gemini-cli.ts';
import { opencodeEnvelope } from './opencode.ts';
import { openhandsEnvelope } from './openhands.ts';
import { shellAgentEnvelope } from './shell.ts';
import type { HeaderRewrite, UnwrappedPayload } from './types.ts';

/** All envelopes are tried on every result, because a request does not always identify its agent. */
const ENVELOPES = [
  claudeCodeEnvelope,
  codexEnvelope,
  geminiCliEnvelope,
  opencodeEnvelope,
  copilotCliEnvelope,
  openhandsEnvelope,
  shellAgentEnvelope,
];
const PREFIX_PATTERNS = ENVELOPES.flatMap((envelope) => envelope.prefixes ?? []);
const SUFFIX_PATTERNS = ENVELOPES.flatMap((envelope) => envelope.suffixes ?? []);
const NOTICE_PATTERNS = ENVELOPES.flatMap((envelope) => envelope.notices ?? []);
/** One search for several patterns is much faster than a search for each. Their flags are ignored. */
const joinPatterns = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));
const ANCHORED_SUFFIX = joinPatterns(SUFFIX_PATTERNS.filter(({ source }) => source.endsWith('$')));
const UNANCHORED_SUFFIX = joinPatterns(SUFFIX_PATTERNS.filter(({ source }) => !source.endsWith('$')));
const ANY_NOTICE = joinPatterns(NOTICE_PATTERNS);
const MAX_PREFIX_COUNT = 6;
/** A suffix pattern anchored with `$` is searched only in this many trailing characters. */
const SUFFIX_SCAN_CHARS = 2000;
/** An agent truncates a result in only a few places. Further matches are part of the tool's output. */
const MAX_NOTICE_COUNT = 200;

export interface EnvelopeParts {
  prefix: string;
  payload: string;
  suffix: string;
}

/** Splits `result` into the agent's wrapper text and the tool's output. The three parts concatenate to `result`. */
export function splitEnvelope(result: string): EnvelopeParts {
  let start = 0;
  for (let prefixCount = 0; prefixCount < MAX_PREFIX_COUNT; prefixCount++) {
    const remainder = result.slice(start);
    const prefixMatch = PREFIX_PATTERNS.find((pattern) => pattern.test(remainder))?.exec(remainder);
    if (!prefixMatch) break;
    start += prefixMatch[0].length;
  }
  const remainder = result.slice(start);
  const end = Math.min(
    findSuffixStart(remainder, UNANCHORED_SUFFIX, 0),
    findSuffixStart(remainder, ANCHORED_SUFFIX, Math.max(0, remainder.length - SUFFIX_SCAN_CHARS)),
  );
  return { prefix: result.slice(0, start), payload: remainder.slice(0, end), suffix: remainder.slice(end) };
}

function findSuffixStart(text: string, pattern: RegExp, scanStart: number): number {
  const offset = text.slice(scanStart).search(pattern);
  return offset === -1 ? text.length : scanStart + offset;
}

/** Extracts tool output that an agent embedded in escaped form. Returns `undefined` for any other payload. */
export const unwrapPayload = (payload: string): UnwrappedPayload | undefined =>
  ENVELOPES.map((envelope) => envelope.unwrap?.(payload)).find(Boolean);

/** Returns a shorter form of the agent's header on `result`, or `undefined` if there is none. */
export const findHeaderRewrite = (result: string, call: ToolCall): HeaderRewrite | undefined =>
  ENVELOPES.map((envelope) => envelope.shortenHeader?.(result, call)).find(Boolean);

/** Whether the agent removed the start or the middle of the output, so that its line numbers are not the tool's. */
export const isTruncatedByAgent = ({ prefix, payload }: Omit<EnvelopeParts, 'suffix'>): boolean =>
  /truncated|Total output lines/.test(prefix) || findAgentNotices(payload).length > 0;

/** Returns the agent's notices within `payload`, with their offsets. */
export const findAgentNotices = memoizeLatest((payload): readonly { text: string; offset: number }[] => {
  if (!ANY_NOTICE.test(payload)) return [];
  return NOTICE_PATTERNS.flatMap((pattern) =>
    [...payload.matchAll(pattern)].slice(0, MAX_NOTICE_COUNT).map((match) => ({ text: match[0], offset: match.index })),
  );
});
