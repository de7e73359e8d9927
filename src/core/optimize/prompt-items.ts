// Finds the tools, MCP servers and skills that a transcript shows as declared, and those that it shows as used.
import { estimateTokens } from '../tokens/estimate.ts';
import { parseToolArguments, serializeToolInput } from '../tool-call/index.ts';
import type { TranscriptTurn } from '../transcripts/types.ts';
import { toStringOrEmpty } from '../util/json.ts';
import type { ConversationEntry, ToolCallEntry, ToolDeclaration } from '../wire/types.ts';
import type { PromptItem } from './types.ts';

const MCP_TOOL_NAME = /^mcp__(.+?)__/;
/** Codex describes its web tool in the last section of its script tool's description. */
const WEB_SECTION = /\n## web\n[\s\S]*/;
const SKILL_LISTING_HEADING = 'The following skills are available for use with the Skill tool:';
/** A skill's description can span lines. */
const LISTED_SKILL = /^- ([\w:.-]+): (.*(?:\n(?!- |<\/system-reminder>).+)*)/gm;
/** A slash command, or the path that an agent inserts with a skill's text. */
const INVOKED_NAME = /<command-name>\/?([\w:.-]+)|\bskills?[/\\]([\w.-]+)/g;
/** Other names under which transcripts record calls of a tool. */
const TOOL_BY_ALIAS: Record<string, string> = { Task: 'Agent', web_search: 'web', web__run: 'web', run: 'web' };

export const getItemKey = ({ kind, name }: PromptItem): string => `${kind} ${name}`;

/** Lists the items whose schemas `tools` contains. A deferred tool already costs next to nothing. */
export function listDeclaredItems(tools: readonly ToolDeclaration[]): PromptItem[] {
  const items = new Map<string, PromptItem>();
  for (const { name, declaration } of tools.filter(({ declaration }) => !declaration.defer_loading)) {
    const webSection = name === 'exec' && WEB_SECTION.exec(toStringOrEmpty(declaration.description))?.[0];
    const server = MCP_TOOL_NAME.exec(name)?.[1];
    const item: PromptItem = webSection
      ? { kind: 'tool', name: 'web', tokens: estimateTokens(webSection) }
      : { kind: server ? 'server' : 'tool', name: server ?? name, tokens: estimateTokens(JSON.stringify(declaration)) };
    const earlierTokens = items.get(getItemKey(item))?.tokens ?? 0;
    items.set(getItemKey(item), { ...item, tokens: earlierTokens + (item.tokens ?? 0) });
  }
  return [...items.values()];
}

/** Lists the skills whose descriptions Claude Code's `entry` contains. */
export function listDescribedSkills(entry: ConversationEntry): PromptItem[] {
  if (entry.type !== 'system' || !entry.text.includes(SKILL_LISTING_HEADING)) return [];
  return [...entry.text.matchAll(LISTED_SKILL)].map(([, name = '', description = '']) => ({
    kind: 'skill',
    name,
    tokens: estimateTokens(description),
  }));
}

/** Agents replace different characters when they derive a tool's name from its server's. */
const normalizeName = (name: string): string => name.toLowerCase().replace(/[^a-z\d]+/g, '_');

/** Everything that one agent has called, or its user has invoked, in any transcript. In doubt an item counts as used. */
export class ItemUsage {
  readonly #toolNames = new Set<string>();
  readonly #invokedNames = new Set<string>();

  recordTurn({ inputEntries, responseEntries }: TranscriptTurn): void {
    for (const entry of inputEntries) if (entry.type === 'user') this.#recordInvocations(entry.text);
    for (const entry of responseEntries) if (entry.type === 'call') this.#recordCall(entry);
  }

  isUsed({ kind, name }: PromptItem): boolean {
    if (kind === 'tool') return this.#toolNames.has(name);
    if (this.#invokedNames.has(name)) return true;
    const prefix = `${normalizeName(name)}_`;
    const belongsToServer = (usedName: string): boolean =>
      [prefix, `mcp_${prefix}`].some((start) => normalizeName(usedName).startsWith(start));
    return kind === 'server' && [...this.#toolNames, ...this.#invokedNames].some(belongsToServer);
  }

  #recordCall(call: ToolCallEntry): void {
    const { name } = call;
    this.#toolNames.add(name).add(TOOL_BY_ALIAS[name] ?? name);
    if (name === 'exec' && serializeToolInput(call).includes('web__run')) this.#toolNames.add('web');
    if (!/skill|mcp_?resource/i.test(name)) return;
    for (const value of Object.values(parseToolArguments(call)))
      this.#invokedNames.add(toStringOrEmpty(value).replace(/^\//, ''));
  }

  #recordInvocations(text: string): void {
    for (const [, command, skill] of text.matchAll(INVOKED_NAME)) this.#invokedNames.add(command ?? skill ?? '');
  }
}
