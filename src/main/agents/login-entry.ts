import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hashText } from '../../core/util/hash.ts';
import type { ConfigFileChange } from '../api/agents.ts';
import { SERVICE_NODE_FLAGS } from '../platform/build-info.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { readFileIfExists, removeEmptyDirectories, writeFileAtomically } from '../platform/files.ts';
import { buildHeadroomCommand, getRoamingDirectory } from './headroom-installation.ts';
import type { HostEnvironment, ProcessCommand } from './types.ts';

/** A file that starts the service at login. The OS reads it at login, so no registration command is needed. */
export interface LoginEntry {
  path: string;
  text: string;
  /** The symlink that enables a systemd unit. */
  link?: string;
}

export function buildLoginEntry(paths: DataPaths, host: HostEnvironment, serviceFlags: string[] = []): LoginEntry {
  // Each data directory has its own service, and therefore its own entry.
  const name = `headroom-${hashText(paths.directory, 6)}`;
  // On Windows the entry has a console, in which the service would take itself for a terminal's and write no log.
  const detachFlags = host.platform === 'win32' ? ['--detach'] : [];
  const proxyCommand = buildHeadroomCommand(paths, 'proxy', ...detachFlags, ...serviceFlags);
  const command = { ...proxyCommand, args: [...SERVICE_NODE_FLAGS, ...proxyCommand.args] };
  if (host.platform === 'darwin') return buildLaunchdEntry(name, command, host);
  if (host.platform === 'win32') return buildWindowsStartupEntry(name, command, host);
  return buildSystemdEntry(name, command, host);
}

function buildLaunchdEntry(
  name: string,
  { command, args, env = {} }: ProcessCommand,
  { userHome }: HostEnvironment,
): LoginEntry {
  const formatPlistString = (text: string): string =>
    `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`;
  const variables = Object.entries(env).map(([key, value]) => `<key>${key}</key>${formatPlistString(value)}`);
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key>${formatPlistString(name)}
  <key>ProgramArguments</key><array>${[command, ...args].map(formatPlistString).join('')}</array>
  <key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>Crashed</key><true/></dict>
</dict></plist>
`;
  return { path: join(userHome, 'Library', 'LaunchAgents', `${name}.plist`), text };
}

function buildSystemdEntry(
  name: string,
  { command, args, env = {} }: ProcessCommand,
  { configHome }: HostEnvironment,
): LoginEntry {
  const quoteArgument = (argument: string): string => JSON.stringify(argument).replace(/[%$]/g, '$&$&');
  const text = `[Unit]
Description=Headroom

[Service]
ExecStart=${[command, ...args].map(quoteArgument).join(' ')}
${Object.entries(env)
  .map(([key, value]) => `Environment=${key}=${value}\n`)
  .join('')}Restart=on-abnormal

[Install]
WantedBy=default.target
`;
  const unitDirectory = join(configHome, 'systemd', 'user');
  return {
    path: join(unitDirectory, `${name}.service`),
    link: join(unitDirectory, 'default.target.wants', `${name}.service`),
    text,
  };
}

function buildWindowsStartupEntry(
  name: string,
  { command, args, env = {} }: ProcessCommand,
  host: HostEnvironment,
): LoginEntry {
  const quoteArgument = (argument: string): string => `"${argument.replaceAll('%', '%%')}"`;
  const lines = [
    // Selects the UTF-8 code page, because paths may contain non-ASCII characters.
    '@chcp 65001 >nul',
    ...Object.entries(env).map(([key, value]) => `@set ${key}=${value}`),
    `@start "" conhost.exe --headless ${[command, ...args].map(quoteArgument).join(' ')}`,
  ];
  const directory = join(getRoamingDirectory(host), 'Microsoft', 'Windows', 'Start Menu', 'Programs', 'Startup');
  return { path: join(directory, `${name}.cmd`), text: `${lines.join('\r\n')}\r\n` };
}

export function previewLoginEntry({ path, text }: LoginEntry, enabled: boolean): ConfigFileChange[] {
  if (existsSync(path) === enabled) return [];
  const diff = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => (enabled ? '+' : '-') + line);
  return [{ path, action: enabled ? 'create' : 'delete', diff }];
}

export const setLoginEntryEnabled = (entry: LoginEntry, enabled: boolean): void =>
  enabled ? addLoginEntry(entry) : removeLoginEntry(entry);

function addLoginEntry({ path, text, link }: LoginEntry): void {
  if (readFileIfExists(path) !== text) writeFileAtomically(path, text);
  if (!link || existsSync(link)) return;
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(path, link);
}

function removeLoginEntry({ path, link }: LoginEntry): void {
  rmSync(path, { force: true });
  if (!link) return;
  rmSync(link, { force: true });
  // Only the systemd directories can have been created by Headroom.
  removeEmptyDirectories([dirname(link), dirname(path), dirname(dirname(path))]);
}
