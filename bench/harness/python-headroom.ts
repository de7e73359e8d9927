import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ProxyCommandBuilder } from './proxy-process.ts';

const VERSION = '0.42.0';
const VENV_DIRECTORY = process.env.HEADROOM_PEER_VENV ?? join(tmpdir(), `headroom-peer-${VERSION}`);
const EXECUTABLE = join(VENV_DIRECTORY, 'bin', 'headroom');

const PROVIDERS = ['anthropic', 'openai', 'gemini'];
/** Disables telemetry, quota polling, rate limiting, response caching and the model download. */
const DISABLE_FLAGS = [
  '--no-telemetry',
  '--no-subscription-tracking',
  '--no-rate-limit',
  '--no-cache',
  '--disable-kompress',
];

export function installPythonHeadroom(): void {
  if (existsSync(EXECUTABLE)) return;
  console.error(`Installing headroom-ai ${VERSION} from PyPI into ${VENV_DIRECTORY}, once. It takes about 1.2 GB.`);
  execFileSync('python3', ['-m', 'venv', VENV_DIRECTORY], { stdio: 'inherit' });
  const requirement = `headroom-ai[proxy,code,html]==${VERSION}`;
  execFileSync(join(VENV_DIRECTORY, 'bin', 'pip'), ['install', '--quiet', requirement], { stdio: 'inherit' });
}

/** Runs Python Headroom offline, with an isolated environment and with `upstream` as every provider. */
export const buildPythonHeadroomCommand: ProxyCommandBuilder = (paths, port, upstream) => {
  const [python = ''] = readdirSync(join(VENV_DIRECTORY, 'lib'));
  const upstreams = PROVIDERS.flatMap((name) => [`--${name}-api-url`, upstream]);
  return {
    command: [EXECUTABLE, 'proxy', '--port', String(port), ...upstreams, ...DISABLE_FLAGS],
    env: {
      PATH: `${join(VENV_DIRECTORY, 'bin')}:/usr/bin:/bin`,
      HOME: paths.directory,
      HEADROOM_OFFLINE: '1',
      HEADROOM_BEACON: 'off',
      DO_NOT_TRACK: '1',
      HF_HUB_OFFLINE: '1',
      // Uses the token tables and prices bundled with its packages instead of downloading them.
      TIKTOKEN_CACHE_DIR: join(VENV_DIRECTORY, 'lib', python, 'site-packages/litellm/litellm_core_utils/tokenizers'),
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      // Routes requests for any other host to the mock provider.
      HTTP_PROXY: upstream,
      HTTPS_PROXY: upstream,
      NO_PROXY: '127.0.0.1',
    },
  };
};
