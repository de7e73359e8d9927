import { type Command, InvalidArgumentError, Option } from 'commander';
import { LEVELS } from '../../../core/compress/types.ts';
import { HeadroomError } from '../../../core/errors.ts';
import { type DataPaths, resolveDataPathsFromDirectory } from '../../platform/data-paths.ts';
import { configureV8 } from '../../platform/v8-flags.ts';
import { schedulePreload } from '../../service/preload.ts';
import type { SettingsOverrides } from '../../settings/schema.ts';
import { formatServiceFlags } from '../../settings/service-flags.ts';
import { printLine, printNotice } from '../output.ts';
import { loadCliSettings } from '../settings.ts';

interface ProxyFlags extends SettingsOverrides {
  home?: string;
  host?: string;
  team?: boolean;
  detach?: boolean;
  drain: number;
}

const LOOPBACK_HOST = '127.0.0.1';

export function registerProxyCommand(program: Command): void {
  program
    .command('proxy')
    .description('run the service in the foreground')
    .option('--port <port>', 'the port (default: 8787)', parsePort)
    .option('--upstream <url>', "send every provider's traffic to this URL")
    .addOption(new Option('--level <level>', 'the compression level').choices([...LEVELS, 'observe']))
    .option('--inject-retrieve', 'declare and handle the retrieve tool, for clients without MCP')
    .option('--offline', 'make no network request except the proxied ones')
    .option('--home <directory>', 'the data directory')
    .addOption(
      new Option('--detach', 'start it in the background, with its output in service.log').conflicts(['team', 'host']),
    )
    .option('--team', 'serve a team, whose members need tokens. HEADROOM_STORE implies it')
    .addOption(
      new Option('--host <address>', `where to listen. Any but ${LOOPBACK_HOST} implies --team`).env('HEADROOM_HOST'),
    )
    .option(
      '--drain <seconds>',
      'with --team: time to keep serving, reported as not ready, after a signal',
      parseSeconds,
      5,
    )
    .action(
      async ({ home: dataDirectory, host: requestedHost, team, detach, drain: drainSeconds, ...flags }: ProxyFlags) => {
        const host = !requestedHost || requestedHost.toLowerCase() === 'localhost' ? LOOPBACK_HOST : requestedHost;
        const isTeam = team || host !== LOOPBACK_HOST || process.env.HEADROOM_STORE;
        const paths = resolveDataPathsFromDirectory(dataDirectory);
        if (detach) return startDetachedService(paths, flags);
        configureV8();
        const service = await (isTeam
          ? startTeamGateway(paths, flags, host, drainSeconds)
          : startUserService(paths, flags));
        schedulePreload();
        // A second signal has no handler, so it terminates the process without waiting for responses.
        for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => service.close());
      },
    );
}

async function startDetachedService(paths: DataPaths, flags: SettingsOverrides): Promise<void> {
  const { ensureServiceRunning } = await import('../../client/index.ts');
  printLine(`Headroom is listening on ${await ensureServiceRunning(paths, formatServiceFlags(flags))}`);
}

async function startUserService(paths: DataPaths, flags: SettingsOverrides) {
  const [settings, { startService }] = await Promise.all([
    loadCliSettings(paths, flags),
    import('../../service/index.ts'),
  ]);
  const service = await startService(paths, settings, printNotice).catch(async (error) => {
    const { findServiceUrl } = await import('../../client/index.ts');
    const runningUrl = await findServiceUrl(paths);
    if (!runningUrl?.endsWith(`:${settings.current.port}`)) throw error;
    throw new HeadroomError('service', `Headroom is already running at ${runningUrl}. \`headroom stop\` stops it.`);
  });
  printLine(`Headroom is listening on ${service.url} (level: ${settings.current.level})`);
  service.tenantContext.events.once('shutdown', () => service.close());
  return service;
}

async function startTeamGateway(paths: DataPaths, flags: SettingsOverrides, host: string, drainSeconds: number) {
  const [settings, { startGateway }, { resolveGatewayPaths }] = await Promise.all([
    loadCliSettings(paths, flags),
    import('../../team/gateway/index.ts'),
    import('../../team/data-paths.ts'),
  ]);
  return startGateway(resolveGatewayPaths(paths, process.env), settings, {
    host,
    drainMs: drainSeconds * 1000,
    onLogLine: printLine,
  });
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError('Expected a port, from 0 to 65535.');
}

function parseSeconds(text: string): number {
  if (Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError('Expected a number of seconds.');
}
