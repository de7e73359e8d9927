import { constants, existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getErrorMessage } from '../../../core/errors.ts';
import type { ServiceHealth } from '../../api/service.ts';
import { probePort } from '../../client/connect.ts';
import { callService, findServiceUrl, findUnresponsiveService } from '../../client/index.ts';
import { VERSION } from '../../platform/build-info.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { withStore } from '../../platform/databases.ts';
import type { Settings } from '../../settings/schema.ts';
import { findNetworkRisks } from '../corporate-network.ts';
import { createHostEnvironment, type Installation } from '../headroom-installation.ts';
import { hasPersistentWraps, isRoutedThroughProxy } from '../journal.ts';
import { buildLoginEntry } from '../login-entry.ts';
import {
  createFailure,
  createFindings,
  createWarning,
  type DiagnosticFinding,
  type DiagnosticIssue,
} from './finding.ts';

export async function checkService(installation: Installation, settings: Settings): Promise<DiagnosticFinding[]> {
  const { paths, env } = installation;
  const unresponsiveMessage = await findUnresponsiveService(paths);
  if (unresponsiveMessage)
    return createFindings(
      'Service',
      '',
      createFailure(unresponsiveMessage, 'End that process, and start Headroom again.'),
    );
  const url = await findServiceUrl(paths);
  const hasWraps = hasPersistentWraps(paths, isRoutedThroughProxy);
  const startFix = 'Run `headroom proxy`, or open the app. To stop using Headroom, run `headroom unwrap --all`.';
  return createFindings(
    'Service',
    url ? `running at ${url}.` : 'not running. `headroom wrap` starts it.',
    ...(url ? findHealthIssues(paths, await callService(paths, url, 'GET /health')) : []),
    !url &&
      (await probePort(settings.port)) === undefined &&
      createWarning(
        `another program has its port, ${settings.port}.`,
        'Stop that program, or run `headroom config set port PORT`.',
      ),
    hasWraps && !url && createFailure('not running, and some agents are configured to use it.', startFix),
    hasWraps &&
      !existsSync(buildLoginEntry(paths, createHostEnvironment(installation)).path) &&
      createWarning('it will not start at login.', 'Run `headroom wrap AGENT --lasting` again.'),
    ...(hasWraps ? findNetworkRisks(env, settings) : []).map(({ risk, fix }) => createWarning(risk, fix)),
  );
}

const findHealthIssues = (
  paths: DataPaths,
  { version, problems, config }: ServiceHealth,
): (DiagnosticIssue | false)[] => [
  ...problems.map((problem) => createFailure(problem, `Fix the cause. Earlier problems are in ${paths.jsonLog}.`)),
  version !== VERSION &&
    createWarning(
      `version ${version} is running, but this CLI is ${VERSION}.`,
      'Run `headroom stop` when no agent is active.',
    ),
  config.paused &&
    createWarning('paused, so new results are not compressed.', 'Run `headroom config set paused false`.'),
  config.level === 'observe' && createWarning('only observing.', 'Run `headroom config set level balanced`.'),
];

const findExistingAncestor = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : findExistingAncestor(dirname(path));

export async function checkStore(paths: DataPaths): Promise<DiagnosticFinding[]> {
  if (!existsSync(paths.store)) {
    const fix = 'Make the data directory writable, or set HEADROOM_HOME to another.';
    const accessError = await access(`${findExistingAncestor(paths.directory)}/.`, constants.W_OK).catch(
      getErrorMessage,
    );
    return createFindings(
      'Store',
      'nothing is stored yet.',
      accessError !== undefined && createFailure(`it cannot be created: ${accessError}`, fix),
    );
  }
  // Refreshing nonexistent keys changes no data, but requires write access.
  const storeError = await withStore(paths, (store) => store.renew([''], [''])).then(() => undefined, getErrorMessage);
  const fix = 'Make the file writable, or move it away. Ongoing conversations will populate a new one.';
  return createFindings('Store', `${paths.store} works.`, storeError !== undefined && createFailure(storeError, fix));
}
