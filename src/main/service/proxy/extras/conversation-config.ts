import { createExtrasConfig, isEmptyExtrasConfig } from '../../../../core/extras/config.ts';
import { createToolDeferral, findDeferralFormat, selectRareTools } from '../../../../core/extras/tool-deferral.ts';
import type { ExtrasConfig } from '../../../../core/extras/types.ts';
import { identifyClient } from '../../../../core/ledger/record/client-identity.ts';
import type { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import { isModelEntry, takeEntriesUntil } from '../../../../core/wire/entries.ts';
import type {
  Conversation,
  ConversationEntry,
  EffortFormat,
  InstructionFormat,
  ToolDeferral,
} from '../../../../core/wire/types.ts';
import type { Exchange, TenantContext } from '../../context.ts';
import { hashConversationPrefix } from './prefix-hash.ts';
import type { ExtrasRequest } from './types.ts';

/** Each value identifies one conversation, and is unchanged when the agent compacts the history. */
const EXCLUSIVE_SESSION_HEADERS = [
  'x-claude-code-session-id',
  'x-claude-code-agent-id',
  'thread-id',
  'x-opencode-session-id',
];
const SESSION_HEADERS = [...EXCLUSIVE_SESSION_HEADERS, 'session-id', 'x-session-id'];
/** A call id or response text of at least this length is assumed to be unique to its conversation. */
const MIN_UNIQUE_CHARS = { id: 20, text: 100 };

const isUniqueEntry = (entry: ConversationEntry): boolean =>
  entry.type === 'call' ? entry.id.length >= MIN_UNIQUE_CHARS.id : entry.text.length >= MIN_UNIQUE_CHARS.text;

/** The storage keys of a conversation's `ExtrasConfig`. */
interface ConversationKeys {
  /** Hashes the session and the entries before the first response. Not unique, so it is valid for one turn only. */
  initialKey: string;
  /** Also hashes the first response. */
  responseKey?: string;
  /** Like `responseKey` but without the session, which differs in a fork of the conversation. */
  forkKey?: string;
  /** Hashes only the session. Absent for the session's auxiliary requests, which declare no tools. */
  sessionKey?: string;
  hasAtMostOneResponse: boolean;
}

function computeConversationKeys(
  { entries, tools }: Conversation,
  headers: Exchange['requestHeaders'],
): ConversationKeys {
  const joinHeaderValues = (names: string[]): string =>
    names
      .map((name) => headers[name] ?? '')
      .join(' ')
      .trim();
  const initialEntries = takeEntriesUntil(entries, isModelEntry);
  const laterEntries = entries.slice(initialEntries.length);
  const firstResponse = takeEntriesUntil(laterEntries, (entry) => !isModelEntry(entry));
  const initialHash = hashConversationPrefix('', initialEntries);
  const initialKey = hashConversationPrefix(`${joinHeaderValues(SESSION_HEADERS)} ${initialHash}`, []);
  const sessionId = joinHeaderValues(EXCLUSIVE_SESSION_HEADERS);
  return {
    initialKey,
    responseKey: firstResponse.length > 0 ? hashConversationPrefix(initialKey, firstResponse) : undefined,
    forkKey: firstResponse.some(isUniqueEntry) ? hashConversationPrefix(initialHash, firstResponse) : undefined,
    sessionKey: sessionId && tools.length > 0 ? hashConversationPrefix(`session ${sessionId}`, []) : undefined,
    hasAtMostOneResponse: !laterEntries.slice(firstResponse.length).some(isModelEntry),
  };
}

/**
 * Returns the config that `conversation` started with. At the first request, `createConfig` creates it and it is stored
 * before use. The second request links it to the model's first response. A conversation first seen later has none.
 */
export async function resolveExtrasConfig(
  conversation: Conversation,
  { requestHeaders }: Exchange,
  configs: FeatureStateStore<ExtrasConfig>,
  createConfig?: (conversationKey: string) => Promise<ExtrasConfig>,
): Promise<ExtrasConfig | undefined> {
  const { initialKey, responseKey, forkKey, sessionKey, hasAtMostOneResponse } = computeConversationKeys(
    conversation,
    requestHeaders,
  );
  const persistentKeys = [responseKey, forkKey, sessionKey].flatMap((key) => key ?? []);
  const storedConfigs = await configs.load(hasAtMostOneResponse ? [initialKey, ...persistentKeys] : persistentKeys);

  if (responseKey) {
    const config = [responseKey, initialKey, ...persistentKeys].map((key) => storedConfigs.get(key)).find(Boolean);
    // If the write fails, as on a full disk, the config still applies and a later request links it.
    if (config && !storedConfigs.has(responseKey)) await configs.save(persistentKeys, config).catch(() => {});
    return config;
  }
  const sessionConfig = sessionKey ? storedConfigs.get(sessionKey) : undefined;
  if (sessionConfig || !createConfig) return sessionConfig ?? storedConfigs.get(initialKey);
  const config = await createConfig(initialKey);
  if (isEmptyExtrasConfig(config) && !storedConfigs.has(initialKey)) return undefined;
  await configs.markInUse();
  await configs.replace(initialKey, config);
  return config;
}

/** Creates a config with the enabled extras that the request's client and model support. */
export async function createConfigFromSettings(
  conversationKey: string,
  request: ExtrasRequest,
  { settings, ledger }: TenantContext,
): Promise<ExtrasConfig> {
  const { level, outputShaper, verbosityLevel, effortRouting, outputHoldout, toolDeferral } = settings.current;
  if (request.isPaused || level === 'observe' || request.body.conversation) return {};
  return createExtrasConfig(conversationKey, {
    level: outputShaper && findInstructionFormat(request) ? verbosityLevel : 0,
    shouldRouteEffort: effortRouting && findEffortFormat(request) !== undefined,
    holdoutRatio: outputHoldout,
    deferral: toolDeferral ? await planToolDeferral(request, ledger) : undefined,
  });
}

async function planToolDeferral(
  { wire, exchange, conversation }: ExtrasRequest,
  ledger: TenantContext['ledger'],
): Promise<ToolDeferral | undefined> {
  const { agent } = identifyClient(exchange, conversation.entries);
  const format = findDeferralFormat({ agent, wire, upstream: exchange.upstream }, conversation);
  if (!format) return undefined;
  const frequentToolNames = await ledger.callWorker('frequentTools', undefined).catch(() => []);
  const rareTools = selectRareTools(format, conversation.tools, frequentToolNames);
  return rareTools.length > 0 ? createToolDeferral(format, rareTools) : undefined;
}

/** Returns `undefined` if the request does not support effort updates. */
export const findEffortFormat = ({ body, wire: { effort }, exchange }: ExtrasRequest): EffortFormat | undefined =>
  effort?.isSupported(exchange.upstream, exchange.path, body) ? effort : undefined;

/** Returns `undefined` if the request does not support an added instruction. */
export const findInstructionFormat = ({
  body,
  wire: { instructions },
  conversation,
}: ExtrasRequest): InstructionFormat | undefined =>
  instructions?.isSupported?.(body, conversation.model ?? '') === false ? undefined : instructions;
