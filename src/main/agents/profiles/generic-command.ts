import type { AgentProfile } from '../types.ts';
import { resolveProxyUrl, SDK_BASE_URL_VARIABLES } from './shared/base-urls.ts';

const BASE_URL_VARIABLES = [...SDK_BASE_URL_VARIABLES.values(), { variables: ['GOOGLE_GEMINI_BASE_URL'], suffix: '' }];

/** Creates the profile for `headroom wrap -- COMMAND`, which sets the base URL variables of the provider SDKs. */
export const createCommandProfile = (executable: string): AgentProfile => ({
  id: 'command',
  name: executable,
  executable,
  installHint: 'Check the name and the PATH.',
  getConfigDirectory: ({ cwd }) => cwd,
  buildLaunch(context) {
    const entries = BASE_URL_VARIABLES.flatMap(({ variables, suffix }) => {
      const fallbackUrl = variables.map(context.getVariable).find(Boolean);
      return variables.map((name) => [
        name,
        resolveProxyUrl(context, context.getVariable(name) ?? fallbackUrl, suffix),
      ]);
    });
    return { env: Object.fromEntries(entries) };
  },
});
