import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, join } from 'node:path';
import { isatty } from 'node:tty';
import { spawn } from 'cross-spawn';
import { HeadroomError } from '../../core/errors.ts';
import type { WrapMode } from '../api/agents.ts';
import { ConfigTransaction } from './config-edits/transaction.ts';
import { getLoopbackNoProxyVariables } from './corporate-network.ts';
import type { Installation } from './headroom-installation.ts';
import { findExecutable } from './headroom-installation.ts';
import { isRoutedThroughProxy, readJournal } from './journal.ts';
import { createProfileContext } from './profile-context.ts';
import type { AgentProfile, LaunchConfig, ProcessCommand } from './types.ts';
import { getAgentPlugin } from './wrap-mode.ts';

export interface AgentLaunchOptions {
  args: string[];
  /** A private directory that exists until the agent exits. */
  tempDirectory: string;
  mode?: WrapMode;
  serena?: boolean;
  statusLine?: boolean;
}

export interface PreparedLaunch extends Required<LaunchConfig> {
  upstreams: Record<string, string>;
}

/** Builds the arguments and environment for one launch, without changing any of the user's files. */
export function prepareLaunch(
  installation: Installation,
  profile: AgentProfile,
  options: AgentLaunchOptions,
): PreparedLaunch {
  const { args, tempDirectory, mode, serena, statusLine } = options;
  const { context, upstreams } = createProfileContext(
    installation,
    profile,
    new ConfigTransaction(),
    basename(installation.cwd),
  );
  const launchBuilder = getLaunchBuilder(profile, mode);
  if (mode === 'plugin') getAgentPlugin(profile).install(installation.paths);
  const launch = launchBuilder({
    ...context,
    args,
    statusLine,
    mcpServers: { headroom: context.mcpServer, ...(serena && { serena: buildSerenaCommand(installation, profile) }) },
    writeTempFile(name, value) {
      writeFileSync(join(tempDirectory, name), JSON.stringify(value), { mode: 0o600 });
      return join(tempDirectory, name);
    },
  });
  const skipProfileNotes = profile.plugin || isRoutedThroughProxy(readJournal(installation.paths, profile.id)?.wish);
  return {
    args: launch.args ?? args,
    env: { ...getLoopbackNoProxyVariables(installation.env), ...launch.env },
    notes: [...(skipProfileNotes ? [] : (profile.notes ?? [])), ...(launch.notes ?? [])],
    upstreams,
  };
}

export function getLaunchBuilder(profile: AgentProfile, mode?: WrapMode): NonNullable<AgentProfile['buildLaunch']> {
  const { id, name } = profile;
  const launchBuilder = (mode === 'plugin' ? getAgentPlugin(profile) : profile).buildLaunch;
  if (launchBuilder) return launchBuilder;
  const unsupportedMessage = `${name} cannot be routed for one launch. Use \`headroom wrap ${id} --lasting\`.`;
  throw new HeadroomError('invalid_request', unsupportedMessage);
}

function buildSerenaCommand(installation: Installation, { name, serenaContext }: AgentProfile): ProcessCommand {
  if (!serenaContext) throw new HeadroomError('invalid_request', `${name} does not support --serena.`);
  const args = ['start-mcp-server', '--context', serenaContext, '--project-from-cwd', '--open-web-dashboard', 'false'];
  const [serena, uvx] = [findExecutable(installation, 'serena'), findExecutable(installation, 'uvx')];
  if (serena) return { command: serena, args };
  if (uvx) return { command: uvx, args: ['--from', 'serena-agent', 'serena', ...args] };
  throw new HeadroomError('not_found', '--serena needs `serena` or `uvx` on the PATH. See https://docs.astral.sh/uv/.');
}

/** Runs a command with inherited stdio. Returns its exit code, or 128 plus the signal number as a shell does. */
export async function runInForeground({ command, args, env }: ProcessCommand): Promise<number> {
  // The packaged CLI runs with this variable, which would break any Electron program that the agent starts.
  const { ELECTRON_RUN_AS_NODE: _, ...inheritedEnv } = process.env;
  const child = spawn(command, args, { stdio: 'inherit', env: { ...inheritedEnv, ...env } });
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  // A terminal already sends SIGINT to the agent, and a second one would make it quit.
  process.on('SIGINT', () => [0, 1, 2].some(isatty) || child.kill('SIGINT'));
  const [status, signal] = await once(child, 'exit');
  return status ?? 128 + constants.signals[signal as NodeJS.Signals];
}
