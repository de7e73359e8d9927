import type { TelemetryChange, TelemetryReport } from '../api/telemetry.ts';
import type { SettingsFile } from '../settings/index.ts';
import type { Settings } from '../settings/schema.ts';

const DISABLED_VALUE_PATTERN = /^(off|0|false|no)$/i;

/** Environment variables can disable telemetry, but never enable it. */
const OPT_OUT_VARIABLES: Record<string, (value: string) => boolean> = {
  // https://consoledonottrack.com
  DO_NOT_TRACK: (value) => !DISABLED_VALUE_PATTERN.test(value),
  HEADROOM_BEACON: (value) => DISABLED_VALUE_PATTERN.test(value),
  HEADROOM_TELEMETRY: (value) => DISABLED_VALUE_PATTERN.test(value),
};

export type TelemetryConsent = Omit<TelemetryReport, 'preview' | 'log'>;

export function resolveTelemetryConsent({ telemetry, offline }: Settings, env: NodeJS.ProcessEnv): TelemetryConsent {
  const { enabled, endpoint = null, categories } = telemetry;
  const forcedOffBy = Object.entries(OPT_OUT_VARIABLES).flatMap(([name, isOptOut]) => {
    const value = env[name]?.trim();
    return value && isOptOut(value) ? `${name}=${value}` : [];
  });
  if (offline) forcedOffBy.push('offline mode');
  const configuredState = enabled ? (endpoint ? 'on' : 'no-endpoint') : 'off';
  return { state: forcedOffBy.length > 0 ? 'forced-off' : configuredState, enabled, forcedOffBy, endpoint, categories };
}

export function updateTelemetryConsent(
  settings: SettingsFile,
  { enabled, endpoint, categories = {} }: TelemetryChange,
): void {
  // Disable first and enable last, so that an invalid endpoint never leaves telemetry sending.
  if (enabled === false) settings.set('telemetry.enabled', false);
  if (endpoint !== undefined) settings.set('telemetry.endpoint', endpoint || undefined);
  for (const [name, isEnabled] of Object.entries(categories)) settings.set(`telemetry.categories.${name}`, isEnabled);
  if (enabled) settings.set('telemetry.enabled', true);
}
