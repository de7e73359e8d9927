import type { MenuItemConstructorOptions } from 'electron';
import { AGENT_STATE_LABELS } from '../../core/util/labels.ts';
import type { DiagnosedAgent } from '../api/agents.ts';
import {
  formatCacheExpiryLabel,
  formatQuotaName,
  formatQuotaUsage,
  formatSavingsLabel,
  formatServiceStateLabel,
} from './tray-labels.ts';
import type { RunningServiceState, ServiceState, UpdateState } from './types.ts';

const MAX_LABEL_LENGTH = 80;

export type DashboardPageId = 'savings' | 'conversations' | 'subscription' | 'agents' | 'settings';

/** The action triggered by a menu item. */
export type TrayAction =
  | { type: 'open'; page?: DashboardPageId }
  | { type: 'set'; key: 'paused' | 'telemetry.enabled' | 'quotaNotices' | 'startAtLogin'; value: boolean }
  | { type: 'wrap'; id: string; name: string; wrapped: boolean }
  | { type: 'show-log' | 'retry' | 'check-update' | 'install-update' | 'quit' };

/** An item without an `action` is disabled. */
export interface TrayMenuItem {
  label: string;
  checked?: boolean;
  action?: TrayAction;
}

/** The tray's contents as plain data. Separators divide the `sections`. */
export interface TrayModel {
  icon: 'off' | 'starting' | 'on' | 'degraded';
  tooltip: string;
  sections: TrayMenuItem[][];
}

export function buildTrayModel(serviceState: ServiceState, update: UpdateState, now: number): TrayModel {
  const footerItems: TrayMenuItem[] = [
    ...buildUpdateItems(update),
    { label: 'Quit Headroom', action: { type: 'quit' } },
  ];
  if (serviceState.phase === 'starting') {
    const label = 'Headroom is starting…';
    return { icon: 'starting', tooltip: label, sections: [[{ label }], footerItems] };
  }
  if (serviceState.phase === 'down') {
    const label = 'Headroom is unavailable';
    const problem: TrayMenuItem = { label: serviceState.reason, action: { type: 'show-log' } };
    const retry: TrayMenuItem = { label: 'Try again', action: { type: 'retry' } };
    return { icon: 'degraded', tooltip: label, sections: [[{ label }, problem, retry], footerItems] };
  }
  const { paused, problems } = serviceState.status;
  const state = serviceState.agents.some((agent) => agent.wrapped && hasProblem(agent))
    ? 'degraded'
    : serviceState.status.state;
  const label = formatServiceStateLabel(serviceState.status);
  const headerItems: TrayMenuItem[] = [
    ...problems.slice(-1).map((problem) => createPageLink(`⚠ ${problem}`)),
    { label },
    { label: paused ? 'Resume' : 'Pause', action: { type: 'set', key: 'paused', value: !paused } },
  ];
  return {
    icon: state === 'paused' ? 'off' : state,
    tooltip: `${state === 'degraded' ? 'Headroom has a problem' : label}\n${formatSavingsLabel(serviceState.status)}`,
    sections: [
      headerItems,
      buildUsageItems(serviceState, now),
      buildAgentItems(serviceState.agents),
      buildSettingItems(serviceState),
      [DASHBOARD_ITEM, ...footerItems],
    ],
  };
}

const createPageLink = (label: string, page?: DashboardPageId): TrayMenuItem => ({
  label,
  action: { type: 'open', page },
});
const DASHBOARD_ITEM = createPageLink('Open dashboard');

function buildUsageItems({ status }: RunningServiceState, now: number): TrayMenuItem[] {
  const expiry = formatCacheExpiryLabel(status.nextExpiry, now);
  return [
    createPageLink(formatSavingsLabel(status), 'savings'),
    ...status.quota.map((window) =>
      createPageLink(`${formatQuotaName(window)}: ${formatQuotaUsage(window, now)}`, 'subscription'),
    ),
    ...(expiry ? [createPageLink(expiry, 'conversations')] : []),
  ];
}

const hasProblem = ({ diagnosis: { state, level } }: DiagnosedAgent): boolean => level !== 'ok' && state !== 'waiting';

function buildAgentItems(agents: DiagnosedAgent[]): TrayMenuItem[] {
  const items = agents
    .filter(({ detected, wrapped }) => detected || wrapped)
    .flatMap((agent): TrayMenuItem[] => {
      const { id, name, wrapped, diagnosis } = agent;
      const label = `${name}: ${AGENT_STATE_LABELS[diagnosis.state]}`;
      const toggle: TrayMenuItem = { label, checked: wrapped, action: { type: 'wrap', id, name, wrapped: !wrapped } };
      if (!hasProblem(agent)) return [toggle];
      const repair: TrayMenuItem = { label: `Repair ${name}…`, action: { type: 'wrap', id, name, wrapped: true } };
      const cause = createPageLink(`⚠ ${diagnosis.cause}`, 'agents');
      return diagnosis.repair?.action === 'reapply' ? [toggle, cause, repair] : [toggle, cause];
    });
  return items.length > 0 ? items : [createPageLink('No agent found. Set one up…', 'agents')];
}

function buildSettingItems({ settings, telemetry }: RunningServiceState): TrayMenuItem[] {
  const createToggle = (
    label: string,
    key: Extract<TrayAction, { type: 'set' }>['key'],
    checked: boolean,
  ): TrayMenuItem => ({
    label,
    checked,
    action: { type: 'set', key, value: !checked },
  });
  const { state, enabled, forcedOffBy } = telemetry;
  return [
    state === 'forced-off'
      ? { label: `Telemetry (disabled by ${forcedOffBy[0]})`, checked: false }
      : createToggle(
          state === 'no-endpoint' ? 'Telemetry (no collector URL set)' : 'Telemetry',
          'telemetry.enabled',
          enabled,
        ),
    createToggle('Notify near a subscription limit', 'quotaNotices', settings.quotaNotices),
    createToggle('Start at login', 'startAtLogin', settings.startAtLogin),
  ];
}

function buildUpdateItems(update: UpdateState): TrayMenuItem[] {
  switch (update.step) {
    case 'disabled':
      return [];
    case 'idle':
      return [{ label: 'Check for updates', action: { type: 'check-update' } }];
    case 'current':
      return [{ label: 'Up to date. Check again', action: { type: 'check-update' } }];
    case 'failed':
      return [{ label: `Retry update: ${update.reason}`, action: { type: 'check-update' } }];
    case 'checking':
      return [{ label: 'Checking for updates…' }];
    case 'downloading':
      return [{ label: `Downloading ${update.version}…` }];
    case 'ready':
      return [{ label: `Restart to update to ${update.version}`, action: { type: 'install-update' } }];
    case 'installing':
      return [{ label: `Updating to ${update.version} once no request is running…` }];
  }
}

/** Converts the model to an Electron menu template. It is flat, because GNOME renders submenus poorly. */
export function buildMenuTemplate(
  { sections }: TrayModel,
  onAction: (action: TrayAction) => void,
): MenuItemConstructorOptions[] {
  const createElectronItem = ({ label, checked, action }: TrayMenuItem): MenuItemConstructorOptions => ({
    // Electron treats a single `&` as a keyboard mnemonic.
    label: truncateLabel(label).replaceAll('&', '&&'),
    ...(checked !== undefined && { type: 'checkbox', checked }),
    enabled: action !== undefined,
    click: action && (() => onAction(action)),
  });
  return sections
    .flatMap((items): MenuItemConstructorOptions[] => [{ type: 'separator' }, ...items.map(createElectronItem)])
    .slice(1);
}

function truncateLabel(label: string): string {
  const characters = [...label.replace(/\s+/g, ' ')];
  return characters.slice(0, MAX_LABEL_LENGTH).join('') + (characters.length > MAX_LABEL_LENGTH ? '…' : '');
}
