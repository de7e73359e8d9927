import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { prepareLaunch } from '../../../src/main/agents/launch.ts';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { createSandboxHome } from '../../support/sandbox.ts';
import { GATEWAY_URL, USER_FILES } from './user-files.ts';

const OTHER_URL = 'https://other.example';
const createClaudeSettings = (env) => ({ '.claude/settings.json': { env } });

function prepareTestLaunch(id, { args = [], env, home = () => ({}), project = {} }) {
  const sandbox = createSandboxHome();
  sandbox.write(home(sandbox));
  sandbox.write(project, sandbox.cwd);
  return prepareLaunch(sandbox.createInstallation({ env }), getAgentProfile(id), {
    args,
    tempDirectory: sandbox.env.TMPDIR,
  });
}

const readLaunchSettings = ({ args }) => JSON.parse(readFileSync(args[1].replace('--settings=', ''), 'utf8'));

describe('upstream selection', () => {
  test.for([
    [
      'claude',
      'user settings override the environment',
      { env: { ANTHROPIC_BASE_URL: OTHER_URL }, home: () => USER_FILES.claude },
      GATEWAY_URL,
    ],
    [
      'claude',
      '--settings overrides both',
      { args: ['--settings', `{"env":{"ANTHROPIC_BASE_URL":"${OTHER_URL}"}}`], home: () => USER_FILES.claude },
      OTHER_URL,
    ],
    [
      'claude',
      "a trusted project's settings override the user's",
      {
        project: createClaudeSettings({ ANTHROPIC_BASE_URL: OTHER_URL }),
        home: ({ root }) => ({
          ...USER_FILES.claude,
          '.claude.json': { projects: { [root]: { hasTrustDialogAccepted: true } } },
        }),
      },
      OTHER_URL,
    ],
    [
      'claude',
      'Vertex',
      { env: { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'us-east5' } },
      'https://us-east5-aiplatform.googleapis.com/v1',
    ],
    [
      'claude',
      'Bedrock with a bearer key',
      { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1', AWS_BEARER_TOKEN_BEDROCK: 'fake' } },
      'https://bedrock-runtime.eu-west-1.amazonaws.com',
    ],
    [
      'claude',
      'a Bedrock gateway that needs no signature',
      {
        env: {
          CLAUDE_CODE_USE_BEDROCK: '1',
          CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
          ANTHROPIC_BEDROCK_BASE_URL: OTHER_URL,
        },
      },
      OTHER_URL,
    ],
    [
      'codex',
      '-c overrides the config file',
      { args: ['exec', '-c', `openai_base_url="${OTHER_URL}"`], home: () => USER_FILES.codex },
      OTHER_URL,
    ],
    [
      'codex',
      '--profile overrides the config file',
      {
        args: ['--profile=work'],
        home: () => ({ ...USER_FILES.codex, '.codex/work.config.toml': `openai_base_url = "${OTHER_URL}"` }),
      },
      OTHER_URL,
    ],
    ['gemini', 'its .env', { home: () => USER_FILES.gemini }, GATEWAY_URL],
    [
      'opencode',
      "a project's config overrides the user's",
      {
        home: () => USER_FILES.opencode,
        project: { 'opencode.json': { provider: { work: { options: { baseURL: OTHER_URL } } } } },
      },
      OTHER_URL,
    ],
  ])('%s: %s', ([id, , options, expected]) => {
    expect(Object.values(prepareTestLaunch(id, options).upstreams)).toEqual([expected]);
  });
});

describe('prints a note for a launch that cannot be routed', () => {
  test.for([
    ['claude', { project: createClaudeSettings({ ANTHROPIC_BASE_URL: OTHER_URL }) }, 'may not be trusted'],
    ['claude', { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' } }, 'Use --plugin'],
    ['claude', { env: { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BEDROCK_BASE_URL: OTHER_URL } }, 'Use --plugin'],
    [
      'gemini',
      { home: () => USER_FILES.gemini, project: { '.env': `GOOGLE_GEMINI_BASE_URL=${OTHER_URL}` } },
      'may not be trusted',
    ],
    ['gemini', {}, 'choose how to sign in'],
    ['codex', { args: ['-c', 'model_provider=ollama'] }, 'has no base_url'],
  ])('%s: %j', ([id, options, note]) => {
    const { upstreams, env, notes } = prepareTestLaunch(id, options);
    expect([upstreams, env]).toEqual([{}, {}]);
    expect(notes.join()).toContain(note);
  });
});

test("enables Claude Code's tool search for Anthropic, and otherwise keeps the user's setting", () => {
  const getToolSearchValue = (env) => readLaunchSettings(prepareTestLaunch('claude', { env })).env.ENABLE_TOOL_SEARCH;
  expect([{}, { ENABLE_TOOL_SEARCH: 'false' }, { ANTHROPIC_BASE_URL: OTHER_URL }].map(getToolSearchValue)).toEqual([
    'true',
    undefined,
    undefined,
  ]);
});
