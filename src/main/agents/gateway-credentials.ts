import { isJsonContainer } from '../../core/util/json-path.ts';
import type { GatewayCredentials } from '../settings/gateways.ts';
import { findIssuerByKey } from '../settings/provider-keys.ts';

/** The key variables that go with each family of base URL variables. */
const KEY_VARIABLES: [baseUrlVariable: RegExp, keyVariables: string[]][] = [
  [/^ANTHROPIC_(BASE_URL|API_BASE|HOST)$/, ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN']],
  [/^ANTHROPIC_BEDROCK_/, ['AWS_BEARER_TOKEN_BEDROCK']],
  [/^ANTHROPIC_FOUNDRY_/, ['ANTHROPIC_FOUNDRY_API_KEY']],
  [/^OPENAI_/, ['OPENAI_API_KEY', 'CODEX_API_KEY']],
  [/^GOOGLE_GEMINI_/, ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY']],
  [/^GROK_/, ['XAI_API_KEY']],
  [/^OPENROUTER_/, ['OPENROUTER_API_KEY']],
  [/^COPILOT_PROVIDER_/, ['COPILOT_PROVIDER_API_KEY', 'COPILOT_PROVIDER_BEARER_TOKEN']],
];
const KEY_PROPERTY = /^(\w+_)?(api_?key|auth_token|bearer_token\w*)$|^(key|env_key|api_key_env_var)$/i;
/** A variable's name, as in `NAME`, `$NAME`, `${NAME}` or `{env:NAME}`. */
const VARIABLE_REFERENCE = /^\$?\{?(?:env:)?(\w+)\}?$/;

interface CredentialSources {
  env: NodeJS.ProcessEnv;
  /** The parsed config files of the agent. */
  configs: unknown[];
  /** The credentials of the agent's login, if it uses one. */
  loginKeys: string[];
}

/**
 * Finds the keys that an agent sends to a gateway. `baseUrlVariable` is set if the gateway's URL came from a variable:
 * a persistent wrap overrides that variable, so a later key may be meant for a later URL.
 */
export function findGatewayCredentials(
  baseUrlVariable: string | undefined,
  { env, configs, loginKeys }: CredentialSources,
): GatewayCredentials {
  const variableKeys = KEY_VARIABLES.filter(([pattern]) => !baseUrlVariable || pattern.test(baseUrlVariable)).flatMap(
    ([, names]) => names.flatMap((name) => env[name]?.trim() || []),
  );
  const configKeys = configs
    .flatMap(collectKeyValues)
    .map((value) => env[VARIABLE_REFERENCE.exec(value)?.[1] ?? '']?.trim() || value);
  const keys = [...variableKeys, ...configKeys, ...loginKeys];
  const isExhaustive = baseUrlVariable !== undefined && variableKeys.length + loginKeys.length > 0;
  return { keys: isExhaustive ? keys : keys.filter(findIssuerByKey), isExhaustive };
}

function collectKeyValues(config: unknown): string[] {
  if (!isJsonContainer(config)) return [];
  return Object.entries(config).flatMap(([name, value]) =>
    typeof value === 'string' && KEY_PROPERTY.test(name) ? value : collectKeyValues(value),
  );
}
