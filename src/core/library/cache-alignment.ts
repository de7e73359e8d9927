import { computePrefixFingerprint, diffPrefixFingerprints, getSystemPrompt } from '../prompt-cache/fingerprint.ts';
import { type CacheBreaker, describeCacheBreaker } from '../prompt-cache/miss-causes.ts';
import { findVolatileValues } from '../prompt-cache/volatile-values.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { sumBy } from '../util/collections.ts';
import { type JsonObject, toObjectArray } from '../util/json.ts';
import { extractContentText, parseToolDeclarations } from '../wire/content.ts';
import { getEntryContent } from '../wire/entries.ts';
import type { Conversation, ConversationEntry } from '../wire/types.ts';
import { detectMessageFormat, parseMessages } from './formats/index.ts';
import type { Prompt } from './types.ts';

/** A longer line is treated as an instruction that mentions a value, and is not moved. */
const MAX_MOVED_LINE_CHARS = 200;
const SYSTEM_ROLES = ['system', 'developer'];

export interface CacheFinding extends CacheBreaker {
  what: string;
  fix: string;
  /** `true` if it changed since the previous request, `false` if it is only predicted to change. */
  observed: boolean;
  /** Estimated tokens that are billed again on each change. */
  tokens: number;
}

/**
 * Returns a copy of `prompt` with a stable prefix: tools are sorted by name, and system prompt lines with a date, time
 * or id move to a final message. Send the copy, and keep appending to the unmodified history.
 */
export function alignCache<Request extends Prompt>(prompt: Request): Request {
  const format = detectMessageFormat(prompt.messages);
  const movedLines: string[] = [];
  const inputMessages = toObjectArray(prompt.messages);
  const firstTurnIndex = inputMessages.findIndex(({ role, type }) => !SYSTEM_ROLES.includes(String(role ?? type)));
  const aligned: Prompt = { ...prompt };
  if (prompt.system) aligned.system = extractVolatileContent(prompt.system, movedLines);
  if (prompt.tools) aligned.tools = prompt.tools.toSorted((a, b) => getToolName(a).localeCompare(getToolName(b), 'en'));
  const messages = inputMessages.flatMap((message, index) => {
    if (firstTurnIndex !== -1 && index >= firstTurnIndex) return message;
    const content = extractVolatileContent(message.content, movedLines);
    return content ? Object.assign(Object.create(Object.getPrototypeOf(message)), message, { content }) : [];
  });
  if (movedLines.length > 0) messages.push(format.createUserMessage(movedLines.join('\n'), inputMessages));
  return { ...aligned, messages } as Prompt as Request;
}

/** Moves the volatile lines of a string or block array to `movedLines`. Returns the rest, or `undefined` if empty. */
function extractVolatileContent(content: unknown, movedLines: string[]): unknown {
  if (typeof content === 'string') return extractVolatileLines(content, movedLines);
  if (!Array.isArray(content)) return content;
  const blocks = toObjectArray(content).flatMap((block): JsonObject | [] => {
    if (typeof block.text !== 'string') return block;
    const text = extractVolatileLines(block.text, movedLines);
    return text ? { ...block, text } : [];
  });
  return blocks.length > 0 ? blocks : undefined;
}

function extractVolatileLines(text: string, movedLines: string[]): string | undefined {
  const volatileLineIndexes = new Set(
    findVolatileValues(text).flatMap(({ line, isLikelyToChange }) => (isLikelyToChange ? line - 1 : [])),
  );
  const stableLines: string[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (volatileLineIndexes.has(index) && line.length <= MAX_MOVED_LINE_CHARS) movedLines.push(line);
    else stableLines.push(line);
  }
  return stableLines.some((line) => line.trim()) ? stableLines.join('\n') : undefined;
}

const getToolName = (tool: unknown): string => parseToolDeclarations([tool])[0]?.name ?? '';

/** Predicts what will invalidate the prompt cache or, given the `previous` request, reports what did. */
export function findCacheBreakers(prompt: Prompt, previous?: Prompt): CacheFinding[] {
  const current = parsePrompt(prompt);
  const createFinding = (breaker: CacheBreaker, tokens: number): CacheFinding => ({
    ...breaker,
    ...describeCacheBreaker(breaker),
    observed: previous !== undefined,
    tokens,
  });
  if (!previous) {
    const volatileValues = findVolatileValues(getSystemPrompt(current)).filter((value) => value.isLikelyToChange);
    const tokens = estimateEntryTokens(current.entries);
    return volatileValues.map(({ kind, line }) => createFinding({ kind, line }, tokens));
  }
  const before = parsePrompt(previous);
  const cachedTokens = estimateEntryTokens(before.entries);
  const declarationTokens = estimateTokens(JSON.stringify(previous.tools ?? ''));
  const findings = diffPrefixFingerprints(computePrefixFingerprint(before), computePrefixFingerprint(current)).map(
    (breaker) => createFinding(breaker, cachedTokens + (breaker.kind.startsWith('tool') ? declarationTokens : 0)),
  );
  const previousEntries = getNonSystemEntries(before);
  const currentContents = getNonSystemEntries(current).map(getEntryContent);
  const changedIndex = previousEntries.findIndex((entry, index) => getEntryContent(entry) !== currentContents[index]);
  return changedIndex === -1
    ? findings
    : [...findings, createFinding({ kind: 'history' }, estimateEntryTokens(previousEntries.slice(changedIndex)))];
}

function parsePrompt({ system, tools, messages }: Prompt): Conversation {
  const entries = parseMessages(toObjectArray(messages), detectMessageFormat(messages));
  const declared = toObjectArray(tools).flatMap((tool) => parseToolDeclarations(tool.functionDeclarations ?? [tool]));
  return { tools: declared, entries: [{ type: 'system', text: extractContentText(system) }, ...entries] };
}

const getNonSystemEntries = ({ entries }: Conversation): ConversationEntry[] =>
  entries.filter(({ type }) => type !== 'system');

const estimateEntryTokens = (entries: readonly ConversationEntry[]): number =>
  sumBy(entries, (entry) => estimateTokens(getEntryContent(entry)));
