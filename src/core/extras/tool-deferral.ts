import { estimateTokens } from '../tokens/estimate.ts';
import { classifyToolCall } from '../tool-call/index.ts';
import type { Conversation, ToolDeclaration, ToolDeferral, ToolDeferralFormat, WireFormat } from '../wire/types.ts';

/** Agents that do not defer tools themselves, and are known to tolerate search blocks in a response. */
const SUPPORTED_AGENTS = ['opencode'];
const SHELL_TOOL_NAME = /^(bash|shell)$/i;
/** Below either minimum, one search costs more than a conversation saves. */
const MIN_DEFERRED_TOOL_COUNT = 10;
const MIN_DEFERRED_TOKENS = 3000;

export interface DeferralClient {
  agent: string;
  wire?: Pick<WireFormat, 'deferral'>;
  /** The upstream's name. */
  upstream?: string;
}

/** Returns `undefined` unless the agent, wire format, upstream and model all support tool deferral. */
export const findDeferralFormat = (
  { agent, wire, upstream }: DeferralClient,
  conversation: Conversation,
): ToolDeferralFormat | undefined =>
  SUPPORTED_AGENTS.includes(agent) && wire?.deferral?.isSupported(upstream, conversation) ? wire.deferral : undefined;

/** Returns the tools to defer, or none if they are too few or too small. */
export function selectRareTools(
  format: ToolDeferralFormat,
  tools: readonly ToolDeclaration[],
  frequentToolNames: readonly string[],
): ToolDeclaration[] {
  const rareTools = tools.filter(
    ({ name, declaration }) =>
      format.isDeferrable(declaration) && !isCoreTool(name) && !frequentToolNames.includes(name),
  );
  return rareTools.length >= MIN_DEFERRED_TOOL_COUNT && estimateSchemaTokens(rareTools) >= MIN_DEFERRED_TOKENS
    ? rareTools
    : [];
}

export function createToolDeferral(
  { searchTool }: ToolDeferralFormat,
  tools: readonly ToolDeclaration[],
): ToolDeferral {
  const names = tools.map(({ name }) => name);
  const notice = `These tools exist too. Load one with ${searchTool.name} before you call it: ${names.join(', ')}.`;
  return { names, search: searchTool, notice };
}

/** Returns the tokens of the `unloadedTools`, minus those of the notice and the search tool. */
export const estimateDeferralSavings = (
  { search, notice }: ToolDeferral,
  unloadedTools: readonly ToolDeclaration[],
): number => estimateSchemaTokens(unloadedTools) - estimateTokens(notice + JSON.stringify(search));

const estimateSchemaTokens = (tools: readonly ToolDeclaration[]): number =>
  estimateTokens(JSON.stringify(tools.map(({ declaration }) => declaration)));

/** Built-in tools have plain names, and MCP tools are prefixed with their server's name. The retrieve tool always stays loaded. */
function isCoreTool(name: string): boolean {
  const [action] = classifyToolCall({ name, input: {} }).actions;
  return action === 'retrieve' || SHELL_TOOL_NAME.test(name) || (action !== 'unknown' && !name.includes('_'));
}
