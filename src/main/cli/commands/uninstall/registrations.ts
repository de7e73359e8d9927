import { existsSync, rmSync } from 'node:fs';
import { createHostEnvironment, createInstallation } from '../../../agents/headroom-installation.ts';
import { listJournaledAgentIds } from '../../../agents/journal.ts';
import { buildLoginEntry, setLoginEntryEnabled } from '../../../agents/login-entry.ts';
import { applyConfigPlan, planConfigChanges } from '../../../agents/persistent-wrap.ts';
import { AGENT_PROFILES } from '../../../agents/profiles/index.ts';
import { getAutostartPath } from '../../../platform/autostart.ts';
import type { DataPaths } from '../../../platform/data-paths.ts';
import { readFileIfExists } from '../../../platform/files.ts';
import { containsSkill, removeSkill } from '../../../skill/export.ts';
import { resolveSkillDirectory, SKILL_AGENT_IDS } from '../../../skill/install-paths.ts';

/** A config edit, skill or login entry that Headroom created outside the data directory. */
interface ExternalRegistration {
  name: string;
  remove(): unknown;
}

/** Requires neither the service nor valid settings, so that a broken installation can be removed. */
export function findExternalRegistrations(paths: DataPaths): ExternalRegistration[] {
  const installation = createInstallation(paths, '');
  const journaledIds = listJournaledAgentIds(paths);
  const agents = AGENT_PROFILES.filter(({ id }) => journaledIds.includes(id)).map((profile) => ({
    name: `Headroom's keys in the settings of ${profile.name}`,
    remove: () =>
      applyConfigPlan(
        installation,
        planConfigChanges(installation, profile, {
          wrap: undefined,
          mcp: false,
          hiddenItems: undefined,
          longCacheTtl: undefined,
        }),
      ),
  }));
  const skills = SKILL_AGENT_IDS.map((agent) => resolveSkillDirectory(agent, false))
    .filter(containsSkill)
    .map((directory) => ({ name: `the skill in ${directory}`, remove: () => removeSkill(directory) }));
  const registrations: ExternalRegistration[] = [...agents, ...skills];

  const login = buildLoginEntry(paths, createHostEnvironment(installation));
  if (existsSync(login.path))
    registrations.push({ name: `the login entry ${login.path}`, remove: () => setLoginEntryEnabled(login, false) });
  const autostartPath = getAutostartPath(installation.env);
  if (/^Name=Headroom\nExec=.*"--hidden"/m.test(readFileIfExists(autostartPath) ?? '')) {
    registrations.push({ name: `the app's login entry ${autostartPath}`, remove: () => rmSync(autostartPath) });
  }
  return registrations;
}
