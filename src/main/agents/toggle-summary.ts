import type { AgentTogglePreview } from '../api/agents.ts';
import type { Installation } from './headroom-installation.ts';
import { type ConfigPlan, previewLoginChange } from './persistent-wrap.ts';
import { isStatusLineEdit } from './status-line.ts';
import type { AgentProfile } from './types.ts';

/** Describes the effects of `plan` in plain sentences, for users who will not read its diff. */
export function summarizeToggle(installation: Installation, profile: AgentProfile, plan: ConfigPlan): string[] {
  const { name, getRoutingEdits, getRetrievalEdits, preapprovedTools } = profile;
  const { wrap, mcp } = plan.after.wish;
  const [loginChange] = previewLoginChange(installation, plan);
  const sentences = wrap
    ? [
        wrap === 'plugin' && `A plugin lets Headroom compress tool results. ${name} still calls its provider directly.`,
        wrap === 'proxy' &&
          getRoutingEdits &&
          `${name} sends its requests through Headroom on this machine, to the same provider and with the same login.`,
        getRetrievalEdits && `${name} gets Headroom's MCP server, so the model can retrieve anything that was omitted.`,
        preapprovedTools && `The model may call ${preapprovedTools} without asking you.`,
      ]
    : [`Headroom's edits to the settings of ${name} are undone${mcp ? ', except for its MCP server' : ''}.`];
  return [
    ...sentences,
    loginChange?.action === 'create' &&
      'Headroom starts when you log in, because a routed agent needs it to be running.',
    loginChange?.action === 'delete' && 'Headroom no longer starts when you log in.',
    describeSwitchTiming(profile, wrap !== undefined),
  ].filter((sentence) => typeof sentence === 'string');
}

/** States when switching to `wrapped` reaches the agent's sessions. */
export function describeSwitchTiming({ name, reloadsSettings }: AgentProfile, wrapped: boolean): string {
  if (!reloadsSettings) return `This takes effect the next time that you start ${name}.`;
  return wrapped
    ? `Open sessions of ${name} apply these settings at once, but cannot retrieve until you restart them.`
    : `Open sessions of ${name} keep using Headroom until you restart them, and may ask before a retrieval.`;
}

export function previewStatusLine(
  { getStatusLineEdit }: AgentProfile,
  { after: { wish, changes } }: ConfigPlan,
): AgentTogglePreview['statusLine'] {
  if (!wish.wrap || !getStatusLineEdit) return undefined;
  if (!wish.statusLine) return 'off';
  return changes.some(isStatusLineEdit) ? 'on' : 'user-defined';
}
