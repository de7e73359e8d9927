import type { PromptLayout } from '../../prompt-cache/prompt-layout.ts';
import { incrementCount, sumBy } from '../../util/collections.ts';
import type { Conversation, ConversationEntry } from '../../wire/types.ts';

/** The results of further tools form one section without a `tool`. */
const MAX_TOOL_SECTION_COUNT = 8;
const MAX_TOOL_NAME_CHARS = 80;
/** Typical of code and command output. */
const CHARS_PER_TOKEN = 3;

/** One part of a prompt. Stored as JSON, so the property names must not change. */
export interface PromptSection {
  type: ConversationEntry['type'] | 'tools';
  /** For results, the tool that returned them. */
  tool?: string;
  chars: number;
}

/** Sums the characters of the forwarded prompt by entry type, and those of results by tool. */
export function measurePromptSections(
  { tools, entries }: Conversation,
  { entryOffsets }: PromptLayout,
): PromptSection[] {
  const charsByType = new Map<PromptSection['type'], number>([['tools', (tools.length && entryOffsets[0]) || 0]]);
  const charsByTool = new Map<string, number>();
  const toolsByCallId = new Map<string, string>();
  for (const [index, entry] of entries.entries()) {
    const chars = (entryOffsets[index + 1] ?? 0) - (entryOffsets[index] ?? 0);
    if (entry.type === 'call') toolsByCallId.set(entry.id, entry.name);
    const tool = entry.type === 'result' && toolsByCallId.get(entry.callId);
    if (tool) incrementCount(charsByTool, tool, chars);
    else incrementCount(charsByType, entry.type, chars);
  }
  const toolSections = [...charsByTool]
    .map(([tool, chars]): PromptSection => ({ type: 'result', tool: tool.slice(0, MAX_TOOL_NAME_CHARS), chars }))
    .sort((a, b) => b.chars - a.chars);
  for (const { chars } of toolSections.splice(MAX_TOOL_SECTION_COUNT)) incrementCount(charsByType, 'result', chars);
  return [...[...charsByType].map(([type, chars]) => ({ type, chars })), ...toolSections].filter(({ chars }) => chars);
}

/**
 * Distributes the provider's `promptTokens` over `sections` by length, largest first. Claude Code shows its plugin no
 * system prompt or tools, so without a system prompt the tokens that the other sections do not explain form an `unseen` section.
 */
export function allocatePromptTokens(sections: readonly PromptSection[], promptTokens: number) {
  if (sections.length === 0) return [];
  const hasSystemPrompt = sections.some(({ type }) => type === 'system');
  const visibleSections = sections.filter(({ type }) => hasSystemPrompt || type !== 'tools');
  const totalChars = sumBy(visibleSections, ({ chars }) => chars);
  const visibleTokens = hasSystemPrompt ? promptTokens : Math.min(promptTokens, totalChars / CHARS_PER_TOKEN);
  return [
    ...visibleSections.map(({ chars, ...section }) => ({
      ...section,
      tokens: Math.round((chars * visibleTokens) / totalChars),
    })),
    { type: 'unseen' as const, tokens: Math.round(promptTokens - visibleTokens) },
  ]
    .filter(({ tokens }) => tokens > 0)
    .sort((a, b) => b.tokens - a.tokens);
}
