import { createCallFactory } from './agents.ts';
import { PROMPT } from './harness.ts';

const API_KEY = 'synthetic';

/** Agents that CI does not install. Each uses the mock provider, with telemetry and updates disabled. */
export const OPTIONAL_AGENTS = [
  {
    id: 'continue',
    args: ['--auto', '-p', PROMPT],
    env: () => ({
      CONTINUE_METRICS_ENABLED: '0',
      CONTINUE_CLI_ENABLE_TELEMETRY: '0',
      CONTINUE_CLI_DISABLE_AUTO_UPDATE: '1',
    }),
    files: (url) => ({
      '.continue/.onboarding_complete': '',
      '.continue/config.yaml': `name: Mine\nversion: 1.0.0\nschema: v1\nmodels:\n  - name: Work\n    provider: openai\n    model: gpt-4o\n    apiKey: ${API_KEY}\n    apiBase: ${url}/v1\n`,
    }),
    shell: createCallFactory('Bash', 'command'),
    retrieve: createCallFactory('headroom_retrieve', 'hash'),
  },
  {
    id: 'cline',
    args: ['--auto-approve', 'true', '--act', PROMPT],
    env: () => ({ CLINE_NO_AUTO_UPDATE: '1' }),
    files: (url) => ({
      '.cline/data/settings/global-settings.json': { telemetryOptOut: true, autoUpdateEnabled: false },
      '.cline/data/settings/providers.json': {
        version: 1,
        lastUsedProvider: 'openai-compatible',
        providers: {
          'openai-compatible': {
            settings: { provider: 'openai-compatible', apiKey: API_KEY, model: 'gpt-4o', baseUrl: `${url}/v1` },
            updatedAt: '2027-01-01T00:00:00.000Z',
            tokenSource: 'manual',
          },
        },
      },
    }),
    shell: (command) => ({ name: 'run_commands', input: { commands: [command] } }),
    retrieve: createCallFactory('headroom__headroom_retrieve', 'hash'),
  },
  {
    id: 'openclaw',
    args: ['agent', '--local', '--agent', 'main', '-m', PROMPT],
    env: () => ({ OPENCLAW_NO_AUTO_UPDATE: '1' }),
    files: (url) => ({
      '.openclaw/openclaw.json': {
        update: { checkOnStart: false },
        agents: { defaults: { model: { primary: 'work/gpt-4o' } } },
        models: {
          providers: {
            work: {
              baseUrl: `${url}/v1`,
              apiKey: API_KEY,
              api: 'openai-completions',
              models: [{ id: 'gpt-4o', name: 'Work' }],
            },
          },
        },
      },
    }),
    shell: createCallFactory('exec', 'command'),
  },
  {
    id: 'kimi',
    args: ['-p', PROMPT],
    env: () => ({ KIMI_DISABLE_TELEMETRY: '1', KIMI_CODE_NO_AUTO_UPDATE: '1' }),
    files: (url) => ({
      '.kimi-code/config.toml': `default_model = "work"\n\n[providers.work]\ntype = "kimi"\nbase_url = "${url}/v1"\napi_key = "${API_KEY}"\n\n[models.work]\nprovider = "work"\nmodel = "kimi-k2"\nmax_context_size = 200000\n`,
    }),
    shell: createCallFactory('Bash', 'command'),
    retrieve: createCallFactory('mcp__headroom__headroom_retrieve', 'hash'),
  },
  {
    id: 'grok',
    args: ['--always-approve', '-p', PROMPT],
    env: (url) => ({
      GROK_MODELS_BASE_URL: `${url}/v1`,
      XAI_API_KEY: API_KEY,
      GROK_TELEMETRY_ENABLED: '0',
      GROK_DISABLE_AUTOUPDATER: '1',
    }),
    files: (url) => ({
      '.grok/config.toml': `[endpoints]\ncli_chat_proxy_base_url = "${url}/v1"\nxai_api_base_url = "${url}/v1"\n`,
    }),
    shell: createCallFactory('run_terminal_command', 'command', { description: 'Print the log' }),
  },
  {
    id: 'pi',
    args: ['--model', 'anthropic/claude-sonnet-4-5', '-p', PROMPT],
    env: () => ({ ANTHROPIC_API_KEY: API_KEY, PI_OFFLINE: '1', PI_TELEMETRY: '0' }),
    files: (url) => ({ '.pi/agent/models.json': { providers: { anthropic: { baseUrl: url } } } }),
    shell: createCallFactory('bash', 'command'),
  },
  {
    id: 'openhands',
    args: ['--headless', '-t', PROMPT],
    env: () => ({ LITELLM_LOCAL_MODEL_COST_MAP: 'True' }),
    files: (url) => ({
      '.openhands/agent_settings.json': {
        kind: 'Agent',
        llm: { model: 'openai/gpt-4o', api_key: API_KEY, base_url: `${url}/v1`, usage_id: 'agent' },
      },
    }),
    shell: createCallFactory('terminal', 'command', { security_risk: 'LOW' }),
    retrieve: createCallFactory('headroom_retrieve', 'hash', { security_risk: 'LOW' }),
  },
  {
    id: 'vibe',
    args: ['--trust', '--auto-approve', '-p', PROMPT],
    env: () => ({ MISTRAL_API_KEY: API_KEY }),
    files: (url) => ({
      '.vibe/config.toml': `enable_telemetry = false\nenable_update_checks = false\nenable_auto_update = false\n\n[[providers]]\nname = "mistral"\napi_base = "${url}/v1"\napi_key_env_var = "MISTRAL_API_KEY"\nbackend = "mistral"\n`,
    }),
    shell: createCallFactory('bash', 'command'),
  },
  {
    id: 'hermes',
    args: ['chat', '--yolo', '-Q', '-q', PROMPT],
    files: (url) => ({
      '.hermes/config.yaml': `model:\n  provider: custom\n  default: gpt-4o\n  base_url: ${url}/v1\n  api_key: ${API_KEY}\n  context_length: 128000\nsecurity:\n  tirith_enabled: false\n`,
    }),
    shell: createCallFactory('terminal', 'command'),
    retrieve: createCallFactory('mcp__headroom__headroom_retrieve', 'hash'),
  },
];
