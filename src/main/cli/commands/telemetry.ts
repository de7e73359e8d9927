import type { Command } from 'commander';
import type { TelemetryChange, TelemetryReport } from '../../api/telemetry.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { TELEMETRY_CATEGORY_NAMES } from '../../settings/telemetry-categories.ts';
import { printJson, printLine, printNotice, printResult } from '../output.ts';
import { loadCliSettings } from '../settings.ts';

interface TelemetryFlags {
  json?: boolean;
  endpoint?: string;
}

const STATE_FORMATTERS: Record<TelemetryReport['state'], (report: TelemetryReport) => string> = {
  off: () => 'Telemetry is off. Nothing is counted or sent.',
  'forced-off': ({ forcedOffBy }) => `Telemetry is disabled by ${forcedOffBy.join(' and ')}.`,
  'no-endpoint': () => 'Telemetry is on, but sends nothing: Headroom runs no collector. Set yours with --endpoint.',
  on: ({ endpoint, categories }) =>
    `Telemetry is on, and sends to ${endpoint}: ${TELEMETRY_CATEGORY_NAMES.filter((name) => categories[name]).join(', ') || 'nothing'}.`,
};

export function registerTelemetryCommand(program: Command): void {
  const telemetry = program
    .command('telemetry')
    .description('show, enable or disable usage telemetry, which is off by default');
  const addSubcommand = (name: string, description: string): Command =>
    telemetry
      .command(name, { isDefault: name === 'status' })
      .description(description)
      .option('--json', 'print JSON');

  addSubcommand('status', 'show whether anything is sent').action((flags: TelemetryFlags) => printState(flags));
  addSubcommand('on', 'opt in')
    .option('--endpoint <url>', 'the collector that receives the counts')
    .action((flags: TelemetryFlags) => printState(flags, { enabled: true, endpoint: flags.endpoint }));
  addSubcommand('off', 'stop immediately, and discard unsent counts').action((flags: TelemetryFlags) =>
    printState(flags, { enabled: false }),
  );
  addSubcommand('preview', 'print exactly what would be sent now').action(async () =>
    printJson((await loadTelemetryReport()).preview),
  );
  addSubcommand('log', 'print what was sent, newest first').action(printLog);
}

async function printState(flags: TelemetryFlags, change?: TelemetryChange): Promise<void> {
  printResult(flags, await loadTelemetryReport(change), (telemetry) => STATE_FORMATTERS[telemetry.state](telemetry));
}

async function printLog({ json }: TelemetryFlags): Promise<void> {
  const { log } = await loadTelemetryReport();
  if (json) return printJson(log);
  if (log.length === 0) printLine('Nothing has been sent.');
  for (const { at: timestamp, endpoint, payload, error = 'Delivered.' } of log)
    printLine(`${new Date(timestamp).toISOString()} to ${endpoint}. ${error}\n${JSON.stringify(payload)}`);
}

/** Applies `change` first, if given. A running service is called directly, so the change takes effect before exit. */
async function loadTelemetryReport(change?: TelemetryChange): Promise<TelemetryReport> {
  const [{ callService, findServiceUrl }, { TelemetryBeacon }, { updateTelemetryConsent, resolveTelemetryConsent }] =
    await Promise.all([
      import('../../client/index.ts'),
      import('../../telemetry/beacon.ts'),
      import('../../telemetry/consent.ts'),
    ]);
  const paths = resolveDataPaths();
  const [settings, url] = await Promise.all([loadCliSettings(paths), findServiceUrl(paths)]);
  if (!url) {
    if (change) updateTelemetryConsent(settings, change);
    return new TelemetryBeacon(paths, settings).buildReport();
  }
  const serviceReport = change
    ? await callService(paths, url, 'PATCH /control/telemetry', change)
    : await callService(paths, url, 'GET /control/telemetry');
  // Disabling telemetry must not depend on a valid settings file.
  if (serviceReport.state !== 'on') return serviceReport;
  const [localOptOut] = resolveTelemetryConsent(settings.current, process.env).forcedOffBy;
  if (localOptOut)
    printNotice(`The running service was started without ${localOptOut}. \`headroom telemetry off\` stops it now.`);
  return serviceReport;
}
