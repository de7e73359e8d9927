import { toObject, toStringOrEmpty } from '../../../../core/util/json.ts';
import { LOGIN_TOKEN_PREFIXES } from '../../../settings/provider-keys.ts';
import type { ProfileContext } from '../../types.ts';

/** Lists the login credentials that Claude Code sends, given its `settings` and its `.claude.json` as `state`. */
export function listClaudeLoginKeys({ hasVariable }: ProfileContext, settings: unknown, state: unknown): string[] {
  const { env, apiKeyHelper } = toObject(settings);
  const isSet = (name: string): boolean => Boolean(toObject(env)[name]) || hasVariable(name);
  if (isSet('CLAUDE_CODE_USE_VERTEX'))
    return isSet('CLAUDE_CODE_SKIP_VERTEX_AUTH') ? [] : [LOGIN_TOKEN_PREFIXES.google];
  if (apiKeyHelper || ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'].some(isSet)) return [];
  const { oauthAccount, primaryApiKey } = toObject(state);
  return [toStringOrEmpty(primaryApiKey), oauthAccount ? LOGIN_TOKEN_PREFIXES.anthropic : ''].filter(Boolean);
}
