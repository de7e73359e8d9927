import { type JsonObject, toObject, toStringOrEmpty, tryParseJson } from '../../core/util/json.ts';

/** A provider that can be identified from an API key. */
interface KeyIssuer {
  /** The name of its upstream. */
  name: string;
  /** Matches the result of `getKeyIdentity`. */
  keyPattern: RegExp;
  hostPattern: RegExp;
  /** Matches the hosts at which every valid key matches `keyPattern`. */
  strictHostPattern?: RegExp;
}

const KEY_ISSUERS: KeyIssuer[] = [
  {
    name: 'anthropic',
    keyPattern: /^sk-ant-/,
    hostPattern: /(^|\.)anthropic\.com$/,
    strictHostPattern: /^api\.anthropic\.com$/,
  },
  {
    name: 'openai',
    keyPattern: /^(sk-(proj|svcacct|admin|None)-|sk-[\w-]+T3BlbkFJ|sess-|ek_|jwt https:\/\/[\w.]+\.openai\.com\/?$)/,
    hostPattern: /(^|\.)(openai|chatgpt)\.com$/,
    strictHostPattern: /(^|\.)api\.openai\.com$/,
  },
  { name: 'openrouter', keyPattern: /^sk-or-/, hostPattern: /(^|\.)openrouter\.ai$/ },
  {
    name: 'google',
    keyPattern: /^(AIza|AQ\.|ya29\.|auth_tokens\/|jwt .*\.gserviceaccount\.com$)/,
    hostPattern: /\.googleapis\.com$/,
    strictHostPattern: /^generativelanguage\.googleapis\.com$/,
  },
  {
    name: 'bedrock',
    keyPattern: /^(ABSK|bedrock-api-key-|AWS4-)/,
    hostPattern: /(^|\.)bedrock[\w.-]*\.(amazonaws\.com|api\.aws)$/,
  },
  {
    name: 'copilot',
    keyPattern: /^(gh[opu]_|github_pat_|tid=)/,
    hostPattern: /\.(githubcopilot\.com|github\.com|ghe\.com|github\.ai)$/,
  },
  { name: 'xai', keyPattern: /^xai-/, hostPattern: /\.(x\.ai|grok\.com)$/ },
  { name: 'groq', keyPattern: /^gsk_/, hostPattern: /\.groq\.com$/ },
  // Alibaba's DashScope uses the same format.
  { name: 'deepseek', keyPattern: /^sk-[0-9a-f]{32}$/, hostPattern: /\.(deepseek|aliyuncs)\.com$/ },
];

/** The prefixes of the tokens that an agent obtains from its login, and that a wrap cannot read. */
export const LOGIN_TOKEN_PREFIXES = { anthropic: 'sk-ant-oat', google: 'ya29.' };

const SHORT_LIVED_TOKEN_PREFIX = /^(sk-ant-oat|ya29\.|tid=|bedrock-api-key-|AWS4-)/;
const JWT_PAYLOAD = /^eyJ[\w-]*\.([\w-]+)\.[\w-]*$/;

/** Returns the part of `key` that survives a refresh: the prefix or issuer of a short-lived token, or else all of it. */
export function getKeyIdentity(key: string): string {
  const claims = parseJwtClaims(key);
  return claims ? `jwt ${toStringOrEmpty(claims.iss)}` : (SHORT_LIVED_TOKEN_PREFIX.exec(key)?.[0] ?? key);
}

/** Returns the unverified claims of `token`, or `undefined` if it is not a JWT. */
export function parseJwtClaims(token: string): JsonObject | undefined {
  const payload = JWT_PAYLOAD.exec(token)?.[1];
  return payload ? toObject(tryParseJson(Buffer.from(payload, 'base64url').toString())) : undefined;
}

export function findIssuerByKey(key: string): KeyIssuer | undefined {
  const identity = getKeyIdentity(key);
  return KEY_ISSUERS.find(({ keyPattern }) => keyPattern.test(identity));
}

export const findIssuerByHost = (hostname: string): KeyIssuer | undefined =>
  KEY_ISSUERS.find(({ hostPattern }) => hostPattern.test(hostname));
