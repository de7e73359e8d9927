import { PROMPT } from './harness.ts';

export const createCallFactory = (name, key, extraInput) => (value) => ({
  name,
  input: { [key]: value, ...extraInput },
});
const createExecCallFactory = (source) => (value) => ({ name: 'exec', input: source(JSON.stringify(value)) });

/** Each agent's configuration: a synthetic key, telemetry and updates disabled, and the mock provider as its gateway. */
export const claude = {
  id: 'claude',
  args: ['-p', PROMPT, '--allowedTools', 'Bash'],
  env: () => ({
    ANTHROPIC_API_KEY: 'sk-ant-synthetic',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
  }),
  files: (url) => ({ '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: url }, cleanupPeriodDays: 20 } }),
  shell: createCallFactory('Bash', 'command'),
  retrieve: createCallFactory('mcp__headroom__headroom_retrieve', 'hash'),
};

export const codex = {
  id: 'codex',
  args: ['exec', '-s', 'danger-full-access', '-c', 'analytics.enabled=false', '--disable', 'plugins', PROMPT],
  env: () => ({ CODEX_API_KEY: 'sk-synthetic' }),
  files: (url) => ({
    '.codex/config.toml': `# Mine\nopenai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}/backend-api/"\ncheck_for_update_on_startup = false\n`,
  }),
  requireServerFlags: ['-c', 'mcp_servers.headroom.required=true'],
  shell: createExecCallFactory((cmd) => `text((await tools.exec_command({ cmd: ${cmd} })).output)`),
  retrieve: createExecCallFactory(
    (hash) => `text((await tools.mcp__headroom__headroom_retrieve({ hash: ${hash} })).content[0].text)`,
  ),
};

export const gemini = {
  id: 'gemini',
  args: ['--approval-mode', 'yolo', '-m', 'gemini-2.5-pro', '-p', PROMPT],
  env: () => ({ GEMINI_API_KEY: 'synthetic', GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
  files: (url) => ({
    '.gemini/.env': `GOOGLE_GEMINI_BASE_URL=${url}\n`,
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    },
  }),
  needsInstall: true,
  shell: createCallFactory('run_shell_command', 'command'),
  retrieve: createCallFactory('mcp_headroom_headroom_retrieve', 'hash'),
};

export const opencode = {
  id: 'opencode',
  args: ['run', '-m', 'anthropic/claude-sonnet-5-5', PROMPT],
  env: () => ({
    ANTHROPIC_API_KEY: 'sk-ant-synthetic',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    npm_config_offline: 'true',
  }),
  files: (url) => ({
    '.config/opencode/opencode.json': {
      $schema: 'https://opencode.ai/config.json',
      share: 'disabled',
      provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
    },
  }),
  shell: createCallFactory('bash', 'command', { description: 'Print the log' }),
  retrieve: createCallFactory('headroom_headroom_retrieve', 'hash'),
};

export const copilot = {
  id: 'copilot',
  args: ['-p', PROMPT, '--disable-client-telemetry', '--allow-tool', 'shell'],
  env: (url) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_API_KEY: 'sk-synthetic',
    COPILOT_MODEL: 'claude-sonnet-5',
  }),
  files: () => ({ '.copilot/mcp-config.json': { mcpServers: {} } }),
  shell: createCallFactory('bash', 'command', { description: 'Print the log' }),
  retrieve: createCallFactory('headroom-headroom_retrieve', 'hash'),
};

export const aider = {
  id: 'aider',
  args: [
    '--model',
    'gpt-4o',
    '--yes-always',
    '--no-git',
    '--no-analytics',
    '--no-check-update',
    '--no-pretty',
    '-m',
    PROMPT,
  ],
  env: (url) => ({
    OPENAI_API_KEY: 'sk-synthetic',
    OPENAI_API_BASE: `${url}/v1`,
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  }),
};
