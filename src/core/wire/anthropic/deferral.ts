import { type JsonObject, toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { addFields, extendArray } from '../body/edit.ts';
import type { ToolDeclaration, ToolDeferral, ToolDeferralFormat } from '../types.ts';
import { anthropicTurnFormat } from './response.ts';

const SEARCH_TOOL = { type: 'tool_search_tool_bm25_20251119', name: 'tool_search_tool_bm25' };
/** Claude 4.5 and later. */
const SEARCH_CAPABLE_MODEL = /^claude-(?!3|[a-z]+-4(-[01])?(-\d{8})?$)/;

/** https://platform.claude.com/docs/en/agents-and-tools/tool-use/tool-search-tool */
export const anthropicDeferral: ToolDeferralFormat = {
  ...anthropicTurnFormat,
  searchTool: SEARCH_TOOL,
  isSupported: (upstreamName, { model = '', tools }) =>
    upstreamName === 'anthropic' && SEARCH_CAPABLE_MODEL.test(model) && !tools.some(usesToolSearch),
  isDeferrable,
  deferTools,
  countSearches: (items) =>
    listContentBlocks(items).filter(({ type, name }) => type === 'server_tool_use' && name === SEARCH_TOOL.name).length,
};

function usesToolSearch({ name, declaration }: ToolDeclaration): boolean {
  return Boolean(declaration.defer_loading) || /^tool_?search/i.test(name);
}

/** A tool with a `type` is the provider's own, and the provider rejects deferring one with a cache breakpoint. */
function isDeferrable(declaration: JsonObject): boolean {
  return (declaration.type ?? 'custom') === 'custom' && !declaration.cache_control && !('defer_loading' in declaration);
}

function deferTools(
  json: Buffer,
  body: JsonObject,
  { names, search }: ToolDeferral,
  searchItems: readonly JsonObject[],
): { json: Buffer; unloadedTools: ToolDeclaration[] } {
  const tools = toObjectArray(body.tools).map((declaration, index) => ({
    name: toStringOrEmpty(declaration.name),
    declaration,
    index,
  }));
  if (
    tools.length === 0 ||
    !SEARCH_CAPABLE_MODEL.test(toStringOrEmpty(body.model)) ||
    tools.some(({ name }) => name === search.name)
  ) {
    return { json, unloadedTools: [] };
  }
  const forcedToolName = toObject(body.tool_choice).name;
  const deferredTools = tools.filter(
    ({ name, declaration }) => names.includes(name) && name !== forcedToolName && isDeferrable(declaration),
  );
  const markedJson = addFields(
    json,
    deferredTools.map(({ index }) => ['tools', index]),
    { defer_loading: true },
  );
  const loadedToolNames = findLoadedToolNames(searchItems);
  return {
    json: extendArray(markedJson, ['tools'], 'front', [search]),
    unloadedTools: deferredTools.filter(({ name }) => !loadedToolNames.has(name)),
  };
}

const listContentBlocks = (items: readonly JsonObject[]): JsonObject[] =>
  items.flatMap(({ content }) => toObjectArray(content));

function findLoadedToolNames(items: readonly JsonObject[]): Set<unknown> {
  const references = listContentBlocks(items).flatMap(({ content }) =>
    toObjectArray(toObject(content).tool_references),
  );
  return new Set(references.map(({ tool_name }) => tool_name));
}
