// Decides whether and what to clear. Pure, so that the proxy and the forecast from transcripts share it.
import { classifyToolCall } from '../tool-call/index.ts';
import { sumBy } from '../util/collections.ts';
import { isModelEntry } from '../wire/entries.ts';
import type { ConversationEntry, ToolCallEntry, ToolResultEntry } from '../wire/types.ts';

/** A cache counts as expired only this long after its TTL, because the provider starts the TTL later than the proxy. */
export const EXPIRY_MARGIN_MS = 30_000;
const KEPT_REQUEST_COUNT = 10;
/** Clearing less saves about as much as one retrieval costs, or as the reasoning that the model has to repeat. */
const MIN_CLEARED_CHARS: Record<PruningMethod, number> = { provider: 12_000, proxy: 20_000 };
/** The approximate length of a placeholder. */
const PLACEHOLDER_CHARS = 70;
/** The proxy chooses results individually, and keeps those that are hardly longer than a placeholder. */
const MIN_RESULT_CHARS = 300;

const INSTRUCTION_FILE =
  /\b(claude|agents|gemini|qwen|skill|memory|[\w-]*instructions)(\.\w+)?\.md\b|\.(cursor|windsurf|cline)rules\b|\/(rules|skills|commands|plans)\/\S*\.mdc?\b/i;
/** These tools return a subagent's report, although their output may be compressed. */
const REPORT_TOOL = /^(task_?output|agent_?output|send_?message|workflow|wait)$/i;
/** Agents put the user's feedback, queued messages and nested instruction files into the results of other tools. */
const EMBEDDED_INSTRUCTIONS =
  /^The user [^\n]{0,400}(the user said|following feedback)|<system-reminder>\s*(The user sent|Contents of )/;

/** Who replaces the results. The provider keeps the model's reasoning valid, and the proxy does not. */
export type PruningMethod = 'provider' | 'proxy';

interface PruningCircumstances {
  mode: 'off' | 'preserve-reasoning' | 'always';
  model: string;
  hasProviderClearing: boolean;
  hasReasoning: boolean;
  /** The request ends with a user message, not with a tool result. */
  isUserTurn: boolean;
}

/** Returns `undefined` if a request whose cache has expired must still not be pruned. */
export function selectPruningMethod(circumstances: PruningCircumstances): PruningMethod | undefined {
  const { mode, model, hasProviderClearing, hasReasoning, isUserTurn } = circumstances;
  if (mode === 'off') return undefined;
  // Claude rejects a request whose earlier results have changed.
  if (/claude/i.test(model)) return hasProviderClearing ? 'provider' : undefined;
  return !hasReasoning || (mode === 'always' && isUserTurn) ? 'proxy' : undefined;
}

interface PlanOptions {
  method: PruningMethod;
  /** Returns the text that is forwarded for `result`, if that is not its own. */
  getSentText?(result: ToolResultEntry): string | undefined;
  /** Returns the earlier results that the back-references of `result` lead to. */
  getSources?(result: ToolResultEntry): ToolResultEntry[];
  /** Whether the results of `call` must stay for a reason that the entries do not show. */
  mustKeep?(call: ToolCallEntry): boolean;
  clearedResults?: ReadonlySet<ToolResultEntry>;
}

export interface PruningPlan {
  /** In order, including those that were cleared before. */
  results: ToolResultEntry[];
  /** For the provider: the tools whose results it must skip. */
  excludedTools: string[];
}

/** A call that is old enough to be cleared, with the parts of its result. */
interface OldToolUse {
  call: ToolCallEntry;
  results: ToolResultEntry[];
  isProtected: boolean;
}

/** Selects the results to clear from `entries`. Returns `undefined` if too little can be cleared. */
export function planPruning(entries: readonly ConversationEntry[], options: PlanOptions): PruningPlan | undefined {
  const { method, getSentText, getSources, mustKeep, clearedResults = new Set() } = options;
  const countChars = (result: ToolResultEntry): number => (getSentText?.(result) ?? result.text).length;
  const countSavedChars = (results: Iterable<ToolResultEntry>): number =>
    sumBy([...results], (result) => countChars(result) - PLACEHOLDER_CHARS);
  const oldUses = groupToolUses(entries.slice(0, findRecentStartIndex(entries)), mustKeep);
  let plan: PruningPlan;
  if (method === 'provider') plan = selectPrefix(oldUses, countSavedChars);
  else {
    const candidates = oldUses.flatMap(({ results, isProtected }) => (isProtected ? [] : results));
    const selected = new Set(candidates.filter((result) => countChars(result) >= MIN_RESULT_CHARS));
    const allResults = entries.filter((entry) => entry.type === 'result');
    // In reverse, so that the sources of a kept source stay too.
    for (const result of allResults.toReversed()) {
      if (clearedResults.has(result)) selected.add(result);
      if (!selected.has(result)) for (const source of getSources?.(result) ?? []) selected.delete(source);
    }
    plan = { results: allResults.filter((result) => selected.has(result)), excludedTools: [] };
  }
  return countSavedChars(plan.results) - countSavedChars(clearedResults) >= MIN_CLEARED_CHARS[method]
    ? plan
    : undefined;
}

/** Returns the index of the first entry that one of the last `KEPT_REQUEST_COUNT` requests added. */
function findRecentStartIndex(entries: readonly ConversationEntry[]): number {
  const turnStartIndexes = entries.flatMap((entry, index) => {
    const previous = entries[index - 1];
    return isModelEntry(entry) && !(previous && isModelEntry(previous)) ? index : [];
  });
  return turnStartIndexes.at(-KEPT_REQUEST_COUNT) ?? 0;
}

function groupToolUses(entries: readonly ConversationEntry[], mustKeep: PlanOptions['mustKeep']): OldToolUse[] {
  const uses: OldToolUse[] = [];
  const usesByCallId = new Map<string, OldToolUse>();
  for (const entry of entries) {
    if (entry.type === 'call') {
      const use = { call: entry, results: [], isProtected: returnsInstructions(entry) || Boolean(mustKeep?.(entry)) };
      uses.push(use);
      usesByCallId.set(entry.id, use);
    }
    if (entry.type !== 'result' || entry.image) continue;
    const use = usesByCallId.get(entry.callId);
    use?.results.push(entry);
    if (use && EMBEDDED_INSTRUCTIONS.test(entry.text)) use.isProtected = true;
  }
  return uses;
}

/** Whether `call` returns instructions, a skill, a plan, a subagent's report or the user's answer. */
function returnsInstructions(call: ToolCallEntry): boolean {
  const { actions, files } = classifyToolCall(call);
  if (actions.includes('instruct') || REPORT_TOOL.test(call.name)) return true;
  return actions.includes('read') && files.some((path) => INSTRUCTION_FILE.test(path.replaceAll('\\', '/')));
}

/**
 * The provider clears a prefix of the calls, and skips only entire tools. So a protected result either ends the prefix
 * or excludes its tool, whichever clears more.
 */
function selectPrefix(
  uses: readonly OldToolUse[],
  countSavedChars: (results: ToolResultEntry[]) => number,
): PruningPlan {
  const excludedTools = new Set<string>();
  const charsByTool = new Map<string, number>();
  let savedChars = 0;
  let best = { savedChars, useCount: 0, excludedCount: 0 };
  for (const [index, { call, results, isProtected }] of uses.entries()) {
    if (excludedTools.has(call.name)) continue;
    const toolChars = charsByTool.get(call.name) ?? 0;
    const addedChars = isProtected ? -toolChars : countSavedChars(results);
    if (isProtected) excludedTools.add(call.name);
    charsByTool.set(call.name, toolChars + addedChars);
    savedChars += addedChars;
    if (savedChars > best.savedChars) best = { savedChars, useCount: index + 1, excludedCount: excludedTools.size };
  }
  const bestExcludedTools = [...excludedTools].slice(0, best.excludedCount);
  return {
    results: uses
      .slice(0, best.useCount)
      .flatMap((use) => (bestExcludedTools.includes(use.call.name) ? [] : use.results)),
    excludedTools: bestExcludedTools,
  };
}
