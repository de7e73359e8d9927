import { describe, expect, it, vi } from 'vitest';
import { MINUTE_MS } from '../../../src/core/util/time.ts';
import { createQuotaNoticeTracker } from '../../../src/main/desktop/preferences.ts';
import { buildMenuTemplate, buildTrayModel } from '../../../src/main/desktop/tray-menu.ts';
import { settingsSchema } from '../../../src/main/settings/schema.ts';

const NOW = 1_800_000_000_000;
const claude = {
  id: 'claude',
  name: 'Claude Code',
  detected: true,
  wrapped: true,
  diagnosis: { state: 'routed', level: 'ok' },
};
const fiveHours = { provider: 'claude', name: '5h', used: 0.42, resetsAt: NOW + 130 * MINUTE_MS, exhaustedAt: null };
const today = { requests: 12, tokens: { net: 183_400 }, usd: { net: 1.5 } };

const createRunningState = ({ status, agents = [claude], telemetry } = {}) => ({
  phase: 'running',
  status: {
    state: 'on',
    paused: false,
    level: 'balanced',
    problems: [],
    today,
    quota: [],
    nextExpiry: null,
    ...status,
  },
  agents,
  settings: settingsSchema.parse({}),
  telemetry: { state: 'off', enabled: false, forcedOffBy: [], ...telemetry },
});
const buildTray = (state, update = { step: 'disabled' }) => buildTrayModel(state, update, NOW);
const getLabels = (...args) => buildTray(...args).sections.flatMap((items) => items.map(({ label }) => label));
const findItem = (state, labelPrefix) =>
  buildTray(state)
    .sections.flat()
    .find(({ label }) => label.startsWith(labelPrefix));

describe('the tray', () => {
  it('lists the state and pause toggle, then usage, agents and settings', () => {
    const nextExpiry = { agent: 'claude', project: 'shop', expiresAt: NOW + 4 * MINUTE_MS, lapseUsd: 1.2 };
    expect(getLabels(createRunningState({ status: { quota: [fiveHours], nextExpiry } }), { step: 'idle' })).toEqual([
      'Headroom is on (balanced)',
      'Pause',
      'Net saved today: $1.50, 183K tokens',
      'Claude 5h: 42% used, resets in 2h 10m',
      'Cache of shop expires in 4m, then resuming costs $1.20 more',
      'Claude Code: Routed',
      'Telemetry',
      'Notify near a subscription limit',
      'Start at login',
      'Open dashboard',
      'Check for updates',
      'Quit Headroom',
    ]);
  });

  it('has an icon and a tooltip for each state, and can always quit', () => {
    const states = [
      createRunningState({ status: { state: 'paused', paused: true } }),
      { phase: 'starting' },
      createRunningState(),
      createRunningState({ status: { state: 'degraded', problems: ['The disk is full'] } }),
      { phase: 'down', reason: 'Port 8787 is taken.' },
    ];
    expect(states.map((state) => buildTray(state).icon)).toEqual(['off', 'starting', 'on', 'degraded', 'degraded']);
    expect(new Set(states.map((state) => buildTray(state).tooltip)).size).toBe(5);
    for (const state of states) expect(findItem(state, 'Quit').action).toEqual({ type: 'quit' });
  });

  it('lists a problem first', () => {
    expect(getLabels(createRunningState({ status: { problems: ['The disk is full'] } }))[0]).toBe('⚠ The disk is full');
  });

  it.each([
    [{ today: null }, 'Net saved today: –'],
    [{ today: { ...today, requests: 0 } }, 'No requests yet today'],
    [{ today: { ...today, usd: null } }, 'Net saved today: unpriced, 183K tokens'],
    [{ today: { requests: 1, tokens: { net: -900 }, usd: { net: -2 } } }, 'Net saved today: −$2.00, −900 tokens'],
    [{ apiEquivalent: true }, 'Net saved today: $1.50 at API prices, 183K tokens'],
    [{ quota: [{ ...fiveHours, used: null }] }, 'Claude 5h: –'],
    [
      { quota: [{ ...fiveHours, exhaustedAt: NOW + 9 * MINUTE_MS }] },
      'Claude 5h: 42% used, runs out in 9m, resets in 2h 10m',
    ],
  ])('formats the status %j', (status, label) => {
    expect(getLabels(createRunningState({ status }))).toContain(label);
  });

  it('has a toggle for each detected or wrapped agent, with its state, cause and repair', () => {
    const diagnosis = { state: 'not-routed', level: 'failure', cause: 'A key changed.', repair: { action: 'reapply' } };
    const agents = [
      { ...claude, diagnosis },
      { ...claude, id: 'codex', name: 'Codex', detected: false },
      { ...claude, id: 'aider', name: 'Aider', detected: false, wrapped: false },
    ];
    expect(buildTray(createRunningState({ agents })).sections[2]).toMatchObject([
      { label: 'Claude Code: Not routed', checked: true, action: { type: 'wrap', id: 'claude', wrapped: false } },
      { label: '⚠ A key changed.', action: { page: 'agents' } },
      { label: 'Repair Claude Code…', action: { type: 'wrap', id: 'claude', wrapped: true } },
      { label: 'Codex: Routed' },
    ]);
    expect(buildTray(createRunningState({ agents })).icon).toBe('degraded');
  });

  it('disables telemetry with one click, and disables the toggle while telemetry is forced off', () => {
    const on = createRunningState({ telemetry: { state: 'on', enabled: true } });
    expect(findItem(on, 'Telemetry').action).toEqual({ type: 'set', key: 'telemetry.enabled', value: false });
    const forcedOff = createRunningState({
      telemetry: { state: 'forced-off', enabled: true, forcedOffBy: ['DO_NOT_TRACK=1'] },
    });
    expect(findItem(forcedOff, 'Telemetry')).toEqual({
      label: 'Telemetry (disabled by DO_NOT_TRACK=1)',
      checked: false,
    });
  });

  it('converts to a flat menu with escaped and truncated labels', () => {
    const onAction = vi.fn();
    const items = buildMenuTemplate(buildTray({ phase: 'down', reason: `R&D\n${'😀'.repeat(200)}` }), onAction);
    expect(items.map(({ enabled, type }) => type ?? enabled)).toEqual([false, true, true, 'separator', true]);
    expect(items[1].label).toBe(`R&&D ${'😀'.repeat(76)}…`);
    items[2].click();
    expect(onAction).toHaveBeenCalledWith({ type: 'retry' });
  });
});

describe('quota notices', () => {
  it('fire once at 80% and once at 95%', () => {
    const getDueNotices = createQuotaNoticeTracker();
    const counts = [0.5, 0.8, 0.85, 0.96, 1.1].map((used) => getDueNotices([{ ...fiveHours, used }], NOW).length);
    expect(counts).toEqual([0, 1, 0, 1, 0]);
  });

  it('fire again in the next window, and never for an expired one', () => {
    const getDueNotices = createQuotaNoticeTracker();
    const full = { ...fiveHours, used: 0.9 };
    const later = NOW + 200 * MINUTE_MS;
    expect(getDueNotices([full], NOW)).toEqual([
      { title: 'The Claude 5h limit is near', body: '90% used, resets in 2h 10m' },
    ]);
    expect(getDueNotices([full], later)).toEqual([]);
    expect(getDueNotices([{ ...full, resetsAt: later + MINUTE_MS }], later)).toHaveLength(1);
  });
});
