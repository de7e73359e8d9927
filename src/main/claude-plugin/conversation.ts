import type { PluginConversation } from '../api/plugin.ts';
import type { ContentBlock, Host, Message } from './host.ts';

const RETRIEVE_TOOL = 'mcp__headroom__headroom_retrieve';
/** A plugin cannot list a subagent's tools. These built-in types inherit the session's MCP tools. */
const AGENT_TYPES_WITH_MCP_TOOLS = ['general-purpose', 'claude', 'fork', 'Explore', 'Plan'];
const RELEVANT_BLOCK_TYPES = ['text', 'tool_use', 'tool_result'];

/** Reads the conversation of `agentId`, or the main one, followed by `newMessage`. */
export async function readConversation(
  $: Host,
  agentId: string | undefined,
  newMessage?: Message,
): Promise<PluginConversation & { messages: Message[] }> {
  const [history, sessionId, root, model, { promptCache }, tools, agents] = await Promise.all([
    $.session.messages({ as: 'api', agentId }),
    $.session.id(),
    $.session.root(),
    $.session.model(),
    $.session.usage(),
    $.tool.list(),
    agentId ? $.agent.list() : [],
  ]);
  const hasMcpTools =
    !agentId || agents.some(({ id, type }) => id === agentId && AGENT_TYPES_WITH_MCP_TOOLS.includes(type));
  // Claude Code does not show a workflow agent's history. Without their calls, its results are compressed losslessly.
  const messages = [...(Array.isArray(history) ? history : []), ...(newMessage ? [newMessage] : [])];
  return {
    messages: messages.map(({ role, content }) => ({ role, content: content.map(removeUnusedContent) })),
    sessionId,
    agentId,
    project: root.split(/[\\/]/).findLast(Boolean) ?? '',
    model,
    canRetrieve: hasMcpTools && tools.some(({ name }) => name === RETRIEVE_TOOL),
    usesLongCacheTtl: !agentId && promptCache?.ttl === '1h',
  };
}

/** Empties media and thinking blocks, which are large. Each block keeps its index. */
function removeUnusedContent(block: ContentBlock): ContentBlock {
  if (!RELEVANT_BLOCK_TYPES.includes(block.type)) return { type: block.type };
  return Array.isArray(block.content) ? { ...block, content: block.content.map(removeUnusedContent) } : block;
}
