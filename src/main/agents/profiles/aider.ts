import { join } from 'node:path';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { resolveProxyUrl } from './shared/base-urls.ts';
import { buildKeyEdits } from './shared/edits.ts';
import { findFileOverrides, findFilesUpward } from './shared/overrides.ts';

/** The two base URL variables of each provider. `primary` is set unless the user has set `alternate`. */
const BASE_URL_VARIABLES = [
  { primary: 'OPENAI_API_BASE', alternate: 'OPENAI_BASE_URL', suffix: '/v1' },
  { primary: 'ANTHROPIC_BASE_URL', alternate: 'ANTHROPIC_API_BASE', suffix: '' },
];

/** `primary` has the lowest precedence, so an undetected base URL of the user's still wins and receives their key. */
function getRoutingVariables(context: ProfileContext): Record<string, string> {
  const entries = BASE_URL_VARIABLES.map(({ primary, alternate, suffix }) => {
    const name = context.getVariable(alternate) ? alternate : primary;
    return [name, resolveProxyUrl(context, context.getVariable(name), suffix)];
  });
  return Object.fromEntries(entries);
}

function findOverrides(context: ProfileContext): ReturnType<typeof findFileOverrides> {
  const names = BASE_URL_VARIABLES.flatMap(({ primary, alternate }) => [[primary], [alternate]]);
  return [
    ...findFileOverrides(context, findFilesUpward(context.cwd, '.env'), ...names),
    ...findFileOverrides(context, findFilesUpward(context.cwd, '.aider.conf.yml'), ['openai-api-base']),
  ];
}

export const aiderProfile: AgentProfile = {
  id: 'aider',
  name: 'Aider',
  executable: 'aider',
  installHint: 'python -m pip install aider-chat',
  testedVersion: '0.86.2',
  notes: ['Aider sends files and output as user text, which Headroom never changes. Its usage is only counted.'],
  getConfigDirectory: ({ userHome }) => join(userHome, '.aider'),
  buildLaunch: (context) => ({
    env: getRoutingVariables(context),
    notes: findOverrides(context).map(({ setting, source }) => `${setting} in ${source} overrides Headroom's setting.`),
  }),
  // The only dotenv file that no other program reads.
  getRoutingEdits: (context) =>
    buildKeyEdits(join(context.configDirectory, 'oauth-keys.env'), [], getRoutingVariables(context)),
  findOverrides,
};
