import { deepMerge } from '../../core/util/json.ts';

/** A flag or variable of Python Headroom. An entry with only names requests behavior that is already the default. */
export interface CompatOption {
  /** The commands that accept `flags`. Defaults to `proxy`. */
  commands?: string[];
  flags?: string[];
  variables?: string[];
  /** Returns the equivalent settings or command options. */
  toSettings?(value: string): Record<string, unknown> | undefined;
  /** The variable that passes the flag's value to a service that the command starts. */
  forwardedVariable?: string;
  /** Describes the alternative. A function returns `undefined` if `value` is supported. */
  unsupportedMessage?: string | ((value: string) => string | undefined);
}

const SECONDS_PER_DAY = 86_400;
const PERIOD_BY_DAY_COUNT = new Map([
  ['1', 'today'],
  ['7', '7d'],
  ['30', '30d'],
]);

const prefixVariables = (...names: string[]): string[] => names.map((name) => `HEADROOM_${name}`);
const parseList = (value: string): string[] => value.split(',').flatMap((name) => name.trim() || []);
const isDisabledValue = (value: string): boolean => /^(0|false|no|off|)$/i.test(value);
const applyIfEnabled = (settings: Record<string, unknown>) => (value: string) =>
  isDisabledValue(value) ? undefined : settings;
const rejectUnlessMatches = (supportedPattern: RegExp, message: string) => (value: string) =>
  supportedPattern.test(value) ? undefined : message;

const UPSTREAM_OPTIONS = ['anthropic', 'openai', 'gemini', 'cloudcode', 'vertex', 'bedrock'].map(
  (name): CompatOption => ({
    flags: [`--${name}-api-url <url>`],
    variables: [`${name.toUpperCase()}_TARGET_API_URL`],
    toSettings: (url) => ({ upstreams: { [name]: url } }),
  }),
);

// biome-ignore format: a table
const SUPPORTED_OPTIONS: CompatOption[] = [
  ...UPSTREAM_OPTIONS,
  { flags: ['--lossless'], variables: prefixVariables('LOSSLESS'), toSettings: applyIfEnabled({ level: 'lossless' }) },
  { flags: ['--no-optimize'], toSettings: () => ({ level: 'observe' }) },
  { flags: ['--protect-tool-results <names>'], variables: prefixVariables('PROTECT_TOOL_RESULTS', 'EXCLUDE_TOOLS'), toSettings: (names) => ({ neverTouch: parseList(names) }) },
  { flags: ['--ccr-inline-resolve'], toSettings: () => ({ injectRetrieve: true }) },
  { flags: ['--http-proxy <url>'], toSettings: (proxy) => ({ network: { proxy } }) },
  { flags: ['--no-telemetry'], toSettings: () => ({ telemetry: { enabled: false } }) },
  { variables: prefixVariables('CA_BUNDLE'), toSettings: (caFile) => ({ network: { caFile } }) },
  { variables: prefixVariables('CCR_TTL_SECONDS'), toSettings: (seconds) => ({ retention: { originalDays: Math.max(1, Number(seconds) / SECONDS_PER_DAY) } }) },
  { variables: prefixVariables('UPDATE_CHECK'), toSettings: (value) => ({ updates: { check: !isDisabledValue(value) } }) },
  { variables: prefixVariables('OUTPUT_SHAPER'), toSettings: (value) => ({ outputShaper: !isDisabledValue(value) }) },
  { variables: prefixVariables('VERBOSITY_LEVEL'), toSettings: (level) => ({ verbosityLevel: Number(level) }) },
  { variables: prefixVariables('OUTPUT_HOLDOUT'), toSettings: (ratio) => ({ outputHoldout: Number(ratio) }) },
  { variables: prefixVariables('EFFORT_ROUTER'), toSettings: (value) => ({ effortRouting: !isDisabledValue(value) }) },
  { variables: prefixVariables('TOOL_SEARCH'), toSettings: (value) => ({ toolDeferral: !isDisabledValue(value) }) },
  { flags: ['--no-cache', '--no-rate-limit', '--no-http2', '--no-code-aware', '--disable-kompress', '--no-read-lifecycle', '--no-subscription-tracking'] },
  { commands: ['wrap'], flags: ['--no-serena'] },
  { commands: ['wrap', 'unwrap', 'dashboard'], flags: ['--port <port>'], forwardedVariable: 'HEADROOM_PORT' },
  {
    commands: ['savings'], flags: ['--days <days>'],
    toSettings: (days) => ({ period: PERIOD_BY_DAY_COUNT.get(days) }),
    unsupportedMessage: rejectUnlessMatches(/^(1|7|30)$/, 'The periods are 1, 7 and 30 days, and all.'),
  },
];

// biome-ignore format: a table
const UNSUPPORTED_OPTIONS: CompatOption[] = [
  { flags: ['--uds <path>'], variables: prefixVariables('CORS_ORIGINS', 'COMPRESS_ALLOW_REMOTE'), unsupportedMessage: 'Headroom listens on 127.0.0.1, or with --host for a team.' },
  { variables: prefixVariables('PROXY_TOKEN'), unsupportedMessage: 'Give each member a token with `headroom team add`.' },
  { flags: ['--mode <mode>'], variables: prefixVariables('MODE'), unsupportedMessage: rejectUnlessMatches(/^cache$/i, 'What was sent is never rewritten. For more saving, use --level aggressive.') },
  { flags: ['--target-ratio <ratio>'], variables: prefixVariables('SAVINGS_PROFILE', 'TARGET_RATIO', 'MIN_TOKENS', 'MAX_ITEMS', 'PROTECT_RECENT'), unsupportedMessage: 'Choose a --level instead.' },
  { flags: ['--no-ccr'], variables: prefixVariables('NO_CCR'), unsupportedMessage: 'Text is omitted only where it can be retrieved.' },
  { variables: prefixVariables('COMPRESS_USER_MESSAGES', 'SYSTEM_COMPACT', 'THINKING_COMPACT', 'COLD_RECOMPACT', 'TOOL_DESC_MAX_CHARS'), unsupportedMessage: 'Only new tool results are compressed.' },
  { flags: ['--stateless'], variables: prefixVariables('STATELESS', 'CCR_BACKEND', 'CCR_SQLITE_PATH', 'REDIS_URL', 'CONFIG_DIR'), unsupportedMessage: 'All state is stored in the data directory, set by HEADROOM_HOME.' },
  { flags: ['--workers <count>'], unsupportedMessage: 'One process serves all requests.' },
  { flags: ['--log-file <path>', '--log-messages'], variables: prefixVariables('LOG_FILE'), unsupportedMessage: 'See the setting log.requests. `headroom dashboard` shows each original.' },
  { flags: ['--telemetry'], unsupportedMessage: 'See `headroom telemetry`.' },
  { flags: ['--rpm <count>', '--tpm <count>', '--budget <usd>', '--budget-period <period>'], variables: prefixVariables('RPM', 'TPM', 'BUDGET'), unsupportedMessage: 'Headroom has no rate limit. On a team gateway, `headroom team budget` limits spending.' },
  { flags: ['--retry-max-attempts <count>', '--request-timeout-seconds <seconds>', '--connect-timeout-seconds <seconds>'], unsupportedMessage: 'Retries and timeouts are left to the client.' },
  { commands: ['proxy', 'wrap'], flags: ['--backend <name>'], variables: prefixVariables('BACKEND'), unsupportedMessage: rejectUnlessMatches(/^anthropic$/i, 'Formats are not translated. Use a gateway as the --upstream.') },
  { variables: prefixVariables('MODEL_ROUTER_ENABLED', 'MODEL_ROUTES'), unsupportedMessage: 'The model is never changed.' },
  { flags: ['--region <name>', '--anthropic-extra-headers <json>', '--openai-extra-headers <json>'], unsupportedMessage: 'Set it in the client.' },
  { variables: prefixVariables('ALLOWED_BASE_URLS'), unsupportedMessage: 'Name each with `headroom config set upstreams.NAME URL`.' },
  { variables: prefixVariables('PROJECT'), unsupportedMessage: 'Put /p/NAME at the end of the base URL.' },
  { commands: ['proxy', 'wrap'], flags: ['--memory'], unsupportedMessage: 'See `headroom memory`.' },
  { commands: ['proxy', 'wrap'], flags: ['--learn'], unsupportedMessage: 'Run `headroom learn` on the transcripts.' },
  { flags: ['--memory-storage <scope>', '--memory-top-k <count>', '--no-memory-tools', '--no-memory-context'], unsupportedMessage: 'See `headroom memory`.' },
  { flags: ['--code-graph', '--proxy-extension <name>'], unsupportedMessage: 'The proxy takes no extensions.' },
  { commands: ['wrap', 'unwrap'], flags: ['--no-proxy', '--no-stop-proxy'], unsupportedMessage: 'A running service is used and left running, and one is started if there is none.' },
  { commands: ['wrap'], flags: ['--no-mcp'], unsupportedMessage: 'The agent needs the MCP server to retrieve originals.' },
  { commands: ['wrap'], flags: ['--verbose'], unsupportedMessage: '--dry-run shows the edits, and `headroom doctor` the route.' },
  { commands: ['doctor'], flags: ['--network'], unsupportedMessage: 'The doctor contacts no provider.' },
];

export const COMPAT_OPTIONS = [...SUPPORTED_OPTIONS, ...UNSUPPORTED_OPTIONS];

/** Commands of Python Headroom that are renamed or absent here, with what to use instead. */
export const COMPAT_COMMAND_REPLACEMENTS: Record<string, string> = {
  init: 'Use `headroom wrap AGENT --lasting`.',
  install: 'Use `headroom wrap AGENT --lasting`, and let the app start at login.',
  deploy: 'Use `headroom wrap AGENT --lasting`, and let the app start at login.',
  perf: 'Use `headroom savings`.',
  'output-savings': 'Use `headroom savings`.',
  'agent-savings': 'Use `headroom savings`.',
  inspect: 'Use `headroom dashboard`.',
  update: 'Update it the way you installed it.',
};

export function formatUnsupportedNotice(
  { unsupportedMessage }: CompatOption,
  name: string,
  value: string,
): string | undefined {
  const message = typeof unsupportedMessage === 'function' ? unsupportedMessage(value) : unsupportedMessage;
  return message && `${name} is not supported, and was ignored. ${message}`;
}

const findCompatVariables = (env: NodeJS.ProcessEnv): { option: CompatOption; name: string; value: string }[] =>
  COMPAT_OPTIONS.flatMap((option) =>
    (option.variables ?? []).flatMap((name) => {
      const value = env[name]?.trim();
      return value ? { option, name, value } : [];
    }),
  );

/** Converts Python Headroom's variables in `env` to settings. */
export function readCompatSettings(env: NodeJS.ProcessEnv): Record<string, unknown> {
  const layers = findCompatVariables(env).map(({ option, value }) => option.toSettings?.(value) ?? {});
  // Two variables list excluded tools, so their values are concatenated.
  const neverTouch = layers.flatMap((layer) => layer.neverTouch ?? []);
  return deepMerge(...layers, neverTouch.length > 0 ? { neverTouch } : {});
}

/** Returns a notice for each variable in `env` that requests an unsupported feature. */
export const getUnsupportedVariableNotices = (env: NodeJS.ProcessEnv): string[] =>
  findCompatVariables(env).flatMap(
    ({ option, name, value }) => (!isDisabledValue(value) && formatUnsupportedNotice(option, name, value)) || [],
  );
