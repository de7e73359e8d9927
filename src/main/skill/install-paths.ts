import { resolve } from 'node:path';
import { HeadroomError } from '../../core/errors.ts';
import { createHostEnvironment } from '../agents/headroom-installation.ts';
import { getAgentProfile } from '../agents/profiles/index.ts';

/** The parent of `skills` in a project. User-level skills are in the agent's config directory. */
const PROJECT_DIRECTORY_BY_AGENT: Record<string, string> = {
  claude: '.claude',
  codex: '.agents',
  gemini: '.gemini',
  opencode: '.opencode',
  copilot: '.github',
};

export const SKILL_AGENT_IDS = Object.keys(PROJECT_DIRECTORY_BY_AGENT);

/** Returns the directory in which `agent` looks for Headroom's skill. */
export function resolveSkillDirectory(agent: string, isProjectScope: boolean): string {
  const { id, getConfigDirectory } = getAgentProfile(agent);
  const projectDirectory = PROJECT_DIRECTORY_BY_AGENT[id];
  if (!projectDirectory) {
    const hint = 'For any other, run `headroom skill export DIR` and point it at AGENTS.md there.';
    throw new HeadroomError('not_found', `The skill installs for ${SKILL_AGENT_IDS.join(', ')}. ${hint}`);
  }
  const host = createHostEnvironment({ env: process.env, cwd: process.cwd(), platform: process.platform });
  return resolve(isProjectScope ? projectDirectory : getConfigDirectory(host), 'skills', 'headroom');
}
