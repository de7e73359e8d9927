import { HeadroomError } from '../../../core/errors.ts';
import type { AgentProfile } from '../types.ts';
import { aiderProfile } from './aider.ts';
import { claudeProfile } from './claude/index.ts';
import { clineProfile } from './cline.ts';
import { codexProfile } from './codex.ts';
import { continueProfile } from './continue.ts';
import { copilotProfile } from './copilot.ts';
import { cursorProfile } from './cursor.ts';
import { geminiProfile } from './gemini.ts';
import { gooseProfile } from './goose.ts';
import { grokProfile } from './grok.ts';
import { hermesProfile } from './hermes.ts';
import { kimiProfile } from './kimi.ts';
import { openclawProfile } from './openclaw.ts';
import { opencodeProfile } from './opencode.ts';
import { openhandsProfile } from './openhands.ts';
import { piProfile } from './pi.ts';
import { vibeProfile } from './vibe.ts';
import { vscodeCopilotProfile } from './vscode.ts';

export const AGENT_PROFILES: readonly AgentProfile[] = [
  claudeProfile,
  codexProfile,
  geminiProfile,
  opencodeProfile,
  copilotProfile,
  aiderProfile,
  gooseProfile,
  openhandsProfile,
  continueProfile,
  clineProfile,
  cursorProfile,
  vibeProfile,
  hermesProfile,
  openclawProfile,
  kimiProfile,
  grokProfile,
  piProfile,
  vscodeCopilotProfile,
];

/** The other agents can send only their SDK's user agent. */
export const SELF_IDENTIFYING_AGENT_IDS = ['claude', 'codex', 'gemini', 'opencode'];

export function getAgentProfile(name: string): AgentProfile {
  const profile = AGENT_PROFILES.find(({ id, aliases = [] }) => [id, ...aliases].includes(name.toLowerCase()));
  if (profile) return profile;
  const knownIds = AGENT_PROFILES.map(({ id }) => id).join(', ');
  const hint = 'For any other program: headroom wrap -- COMMAND';
  throw new HeadroomError('not_found', `Unknown agent "${name}". Supported agents: ${knownIds}. ${hint}`);
}
