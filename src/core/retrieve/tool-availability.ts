import { RETRIEVE_TOOL_NAME } from '../tool-call/tool-patterns.ts';
import { toStringOrEmpty } from '../util/json.ts';
import type { Conversation } from '../wire/types.ts';

/** Tools that give the model access to undeclared tools: one in Claude Code and two in Codex. */
const TOOL_LOADER_NAME = /^(ToolSearch|tool_search|exec)$/;
/** A deferred tool is not declared, only listed by its own name or its server's name. */
const DEFERRED_TOOL_LISTING = /^[-#\s]{0,4}`?mcp__headroom(__headroom_retrieve\b|:)/m;

/** Whether the model can call Headroom's retrieve tool in this request. */
export function hasRetrieveTool({ tools, entries }: Conversation): boolean {
  if (tools.some(({ name }) => name.endsWith(RETRIEVE_TOOL_NAME))) return true;
  const loaders = tools.filter(({ name }) => TOOL_LOADER_NAME.test(name));
  if (loaders.length === 0) return false;
  return (
    loaders.some(({ declaration }) => DEFERRED_TOOL_LISTING.test(toStringOrEmpty(declaration.description))) ||
    entries.some(
      (entry) =>
        (entry.type === 'system' || (entry.type === 'user' && entry.text.startsWith('<'))) &&
        DEFERRED_TOOL_LISTING.test(entry.text),
    )
  );
}
