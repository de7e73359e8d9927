import { getErrorMessage } from '../../../core/errors.ts';
import { resolveServiceUrl } from '../../client/connect.ts';
import { findServiceUrl } from '../../client/index.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { readEnvironmentOverrides, SettingsFile } from '../../settings/index.ts';
import type { Settings } from '../../settings/schema.ts';
import { createInstallation } from '../headroom-installation.ts';
import { checkAgents } from './agents.ts';
import { createFailure, createFindings, type DiagnosticFinding } from './finding.ts';
import { checkService, checkStore } from './service.ts';
import { checkTraffic } from './traffic.ts';

/** Checks the settings, service, store, agents and recent traffic. Does not start the service. */
export async function runDiagnostics(paths: DataPaths): Promise<DiagnosticFinding[]> {
  const settingsFile = new SettingsFile(paths, readEnvironmentOverrides(process.env));
  let settings: Settings;
  try {
    settings = settingsFile.current;
  } catch (error) {
    const fix = `Fix ${paths.settings}, or delete it to use the defaults.`;
    return createFindings('Settings', '', createFailure(getErrorMessage(error), fix));
  }
  const installation = createInstallation(paths, await resolveServiceUrl(paths, settingsFile));
  const traffic = await checkTraffic(paths, settings);
  const isServiceDown = !(await findServiceUrl(paths));
  const agents = checkAgents(installation, {
    activity: traffic.activity,
    upstreams: settings.upstreams,
    isServiceDown,
  });
  return [
    ...(await checkService(installation, settings)),
    ...(await checkStore(paths)),
    ...agents,
    // A wrapped agent's failed request is already reported as its state.
    ...traffic.findings.filter(({ fix }) => !fix || !agents.some((agent) => agent.fix === fix)),
  ];
}
