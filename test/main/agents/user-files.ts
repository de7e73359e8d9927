export const GATEWAY_URL = 'https://gateway.example/team';

const serializeWithComment = (value) => `// mine\n${JSON.stringify(value, null, 2)}\n`;

/** The config files of a user with a gateway, by agent. The first file of each contains the word "mine". */
export const USER_FILES = {
  claude: {
    '.claude/settings.json': serializeWithComment({
      env: { ANTHROPIC_BASE_URL: GATEWAY_URL },
      permissions: { allow: ['Bash'] },
    }),
  },
  codex: {
    '.codex/config.toml': `# mine\nopenai_base_url = "${GATEWAY_URL}/v1"\n\n[mcp_servers.docs]\ncommand = "docs"\n`,
  },
  gemini: {
    '.gemini/settings.json': serializeWithComment({ security: { auth: { selectedType: 'gemini-api-key' } } }),
    '.gemini/.env': `GOOGLE_GEMINI_BASE_URL=${GATEWAY_URL}\n`,
  },
  opencode: {
    '.config/opencode/opencode.jsonc': serializeWithComment({
      provider: { work: { options: { baseURL: GATEWAY_URL } } },
    }),
  },
  copilot: { '.copilot/mcp-config.json': serializeWithComment({ mcpServers: {} }) },
  aider: { '.aider/oauth-keys.env': 'OPENROUTER_API_KEY=mine\n' },
  goose: {
    '.config/goose/config.yaml': `# mine\nOPENAI_HOST: ${GATEWAY_URL}\nextensions:\n  developer:\n    enabled: true\n`,
  },
  openhands: {
    '.openhands/agent_settings.json': serializeWithComment({ llm: { model: 'openai/gpt-5', base_url: GATEWAY_URL } }),
  },
  continue: {
    '.continue/config.yaml': `name: mine\nmodels:\n  - name: Work\n    provider: openai\n    apiBase: ${GATEWAY_URL}\n  - name: Home\n    provider: anthropic\n  - uses: hub/model\n`,
  },
  cline: {
    '.cline/data/settings/providers.json': serializeWithComment({
      providers: { work: { settings: { baseUrl: GATEWAY_URL } } },
    }),
  },
  cursor: { '.cursor/mcp.json': serializeWithComment({ mcpServers: { docs: { command: 'docs' } } }) },
  vibe: {
    '.vibe/config.toml': `# mine\nmcp_servers = []\n\n[[providers]]\nname = "work"\napi_base = "${GATEWAY_URL}/v1"\n`,
  },
  hermes: { '.hermes/config.yaml': `model:\n  provider: custom # mine\n  base_url: ${GATEWAY_URL}\n` },
  openclaw: {
    '.openclaw/openclaw.json': serializeWithComment({ models: { providers: { work: { baseUrl: GATEWAY_URL } } } }),
  },
  kimi: { '.kimi-code/config.toml': `# mine\n[providers."at work"]\nbase_url = "${GATEWAY_URL}/v1"\n` },
  grok: { '.grok/config.toml': `[endpoints] # mine\nmodels_base_url = "${GATEWAY_URL}/v1"\n` },
  pi: { '.pi/agent/models.json': serializeWithComment({ providers: { anthropic: { baseUrl: GATEWAY_URL } } }) },
  'vscode-copilot': {
    '.config/Code/User/settings.json': serializeWithComment({
      'github.copilot.advanced.debug.overrideCapiUrl': GATEWAY_URL,
    }),
  },
};
