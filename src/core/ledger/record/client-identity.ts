import { hashText } from '../../util/hash.ts';
import { toStringOrEmpty } from '../../util/json.ts';
import { takeEntriesUntil } from '../../wire/entries.ts';
import type { ConversationEntry } from '../../wire/types.ts';
import type { QuotaWindow } from '../report-types.ts';

export type HeaderMap = Record<string, string | string[] | undefined>;
export type SubscriptionProvider = QuotaWindow['provider'];

/** The sender of a request. No field is derived from a credential's value. Stored as part of `RequestRecord`. */
export interface ClientIdentity {
  agent: string;
  project: string;
  conversation: string;
  /** The subscription that is billed. Absent for an API key. */
  plan?: SubscriptionProvider;
}

const MAX_NAME_CHARS = 120;
const ACCOUNT_HASH_LENGTH = 6;
/** First messages share the agent's boilerplate as a prefix, so only their end distinguishes them. */
const DISTINCTIVE_SUFFIX_CHARS = 500;

/** The first match of the user agent wins. OpenCode is first, because it can also identify as another agent. */
const AGENT_PATTERNS: Record<string, RegExp> = {
  opencode: /opencode/i,
  claude: /claude-(cli|code)/i,
  codex: /codex/i,
  gemini: /gemini-?cli/i,
  copilot: /copilot/i,
  aider: /aider/i,
  cursor: /cursor/i,
  cline: /\bcline/i,
};

const SUBSCRIPTION_DETECTORS: [SubscriptionProvider, (headers: HeaderMap, path: string) => unknown][] = [
  ['claude', ({ authorization }) => toStringOrEmpty(authorization).startsWith('Bearer sk-ant-oat')],
  ['claude', (headers) => toStringOrEmpty(headers['anthropic-beta']).includes('oauth-')],
  ['codex', (headers) => headers['chatgpt-account-id']],
  ['copilot', (headers) => headers['copilot-integration-id']],
  ['gemini', (_headers, path) => path.includes('/v1internal:')],
];

const SESSION_HEADERS = ['x-claude-code-session-id', 'x-claude-code-agent-id', 'session-id', 'x-session-id'];

/** Matches the working directory in the prompts of most agents, of Codex, and of Gemini CLI. */
const WORKING_DIRECTORY =
  /(?:orking directory: |<cwd>|Workspace Directories:\*\*\s{1,8}- )((?:[/~]|[A-Za-z]:[\\/])[^\n<]{0,500})/;

/** Truncates client-supplied `text` to `MAX_NAME_CHARS`, and replaces control characters. */
export const sanitizeName = (text: string): string => text.slice(0, MAX_NAME_CHARS).replace(/\p{Cc}/gu, ' ');

export interface RequestSource {
  path: string;
  requestHeaders?: HeaderMap;
  /** Explicit names that the user has set. */
  project?: string;
  session?: string;
}

export function identifyClient(
  { path, requestHeaders: headers = {}, project, session }: RequestSource,
  entries: readonly ConversationEntry[],
): ClientIdentity {
  const initialEntries = getInitialEntries(entries);
  // A session also contains subagents and side requests, each with its own first messages and its own cache.
  const promptSignature = initialEntries.flatMap(({ type, text }) =>
    type === 'user' ? [text.length, text.slice(-DISTINCTIVE_SUFFIX_CHARS)] : [],
  );
  return {
    agent: detectAgent(`${toStringOrEmpty(headers['user-agent'])} ${toStringOrEmpty(headers.originator)}`),
    project: resolveProjectName(project, entries),
    conversation: hashText([session, ...listSessionIds(headers), ...promptSignature].join('\n')),
    plan: SUBSCRIPTION_DETECTORS.find(([, matches]) => matches(headers, path))?.[0],
  };
}

export const listSessionIds = (headers: HeaderMap) => SESSION_HEADERS.map((name) => headers[name]);

export const hasSessionId = ({ session, requestHeaders = {} }: RequestSource): boolean =>
  Boolean(session) || listSessionIds(requestHeaders).some(Boolean);

/** Returns a short hash of the subscription's account ID, if the client or the provider states one. */
export function identifyAccount(requestHeaders: HeaderMap, responseHeaders: HeaderMap): string | undefined {
  const accountId = requestHeaders['chatgpt-account-id'] ?? responseHeaders['anthropic-organization-id'];
  return accountId ? hashText(String(accountId), ACCOUNT_HASH_LENGTH) : undefined;
}

/** Returns `explicitName`, or else the name of the working directory that the agent's prompt states. */
export const resolveProjectName = (explicitName: string | undefined, entries: readonly ConversationEntry[]): string =>
  sanitizeName(explicitName ?? findProjectName(getInitialEntries(entries)));

const getInitialEntries = (entries: readonly ConversationEntry[]) =>
  takeEntriesUntil(entries, ({ type }) => type !== 'system' && type !== 'user').filter((entry) => 'text' in entry);

function detectAgent(userAgent: string): string {
  const knownAgent = Object.keys(AGENT_PATTERNS).find((agent) => AGENT_PATTERNS[agent]?.test(userAgent));
  return knownAgent ?? /^[a-z][\w.-]{0,39}/.exec(userAgent.toLowerCase())?.[0] ?? 'unknown';
}

function findProjectName(initialEntries: readonly { text: string }[]): string {
  for (const { text } of initialEntries) {
    const directory = WORKING_DIRECTORY.exec(text)?.[1];
    if (directory) return directory.trim().split(/[\\/]/).findLast(Boolean) ?? '';
  }
  return '';
}
