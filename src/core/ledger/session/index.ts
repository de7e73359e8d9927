// A session is what the dashboard lists as one conversation. It spans several prompt histories, each with its own cache:
// the main one before and after each compaction, those of subagents, and background requests such as for a title.
import type { PromptLayout } from '../../prompt-cache/prompt-layout.ts';
import { hashText } from '../../util/hash.ts';
import { toStringOrEmpty } from '../../util/json.ts';
import type { Conversation } from '../../wire/types.ts';
import { measurePromptSections, type PromptSection } from './prompt-sections.ts';
import { extractTitle } from './title.ts';

/** By precedence: a session's title and context come from the first of these roles that it has. The index is stored. */
export const REQUEST_ROLES = ['main', 'subagent', 'background'] as const;
export type RequestRole = (typeof REQUEST_ROLES)[number];

const SESSION_ID_HEADERS = ['x-claude-code-session-id', 'session-id', 'x-session-id'];
const MAX_SESSION_ID_CHARS = 120;

/** What one request tells about its session. */
export interface SessionInfo {
  /** The agent's own id for the session, or `''`. */
  agentSessionId: string;
  role: RequestRole;
  title: string;
  sections: PromptSection[];
}

interface SessionSource {
  requestHeaders?: Record<string, unknown>;
  /** A session name that the user has set. */
  session?: string;
  upstream?: string;
}

export function describeSession(source: SessionSource, conversation: Conversation, layout: PromptLayout): SessionInfo {
  const candidateIds = [...SESSION_ID_HEADERS.map((name) => source.requestHeaders?.[name]), source.session];
  const agentSessionId = toStringOrEmpty(candidateIds.find(Boolean)).slice(0, MAX_SESSION_ID_CHARS);
  return {
    agentSessionId,
    role: agentSessionId ? detectRole(source, conversation) : 'main',
    title: extractTitle(conversation.entries),
    sections: measurePromptSections(conversation, layout),
  };
}

function detectRole({ requestHeaders: headers = {}, upstream }: SessionSource, { tools }: Conversation): RequestRole {
  // The plugin reports no background requests, and cannot see the agent's tools.
  const hasOwnTools = upstream === 'plugin' || tools.some(({ name }) => name !== 'web_search');
  const isMarkedAsBackground =
    headers['x-claude-code-request-class'] === 'auxiliary' ||
    toStringOrEmpty(headers['x-codex-turn-metadata']).includes('"thread_title"');
  if (!hasOwnTools || isMarkedAsBackground) return 'background';
  return headers['x-claude-code-agent-id'] || headers['x-openai-subagent'] ? 'subagent' : 'main';
}

/** A request without an `agentSessionId` belongs to a session that has the id of its prompt history instead. */
export const computeSessionId = (agentSessionId: string): string => hashText(agentSessionId);
