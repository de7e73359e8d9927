import { getErrorMessage } from '../../core/errors.ts';
import type { QuotaWindow } from '../../core/ledger/report-types.ts';
import { formatQuotaName, formatQuotaUsage } from './tray-labels.ts';
import type { DesktopShell, RunningServiceState } from './types.ts';

/** The usage ratios of a quota window that trigger a notice. */
const QUOTA_THRESHOLDS = [0.8, 0.95];

interface QuotaNotice {
  title: string;
  body: string;
}

/** Returns a function that lists the notices due at `now`. Each threshold fires once until its window resets. */
export function createQuotaNoticeTracker(): (windows: QuotaWindow[], now: number) => QuotaNotice[] {
  const notified = new Map<string, { thresholdCount: number; resetsAt: number }>();
  return (windows, now) =>
    windows.flatMap((window) => {
      const name = formatQuotaName(window);
      const thresholdCount = QUOTA_THRESHOLDS.filter((threshold) => (window.used ?? 0) >= threshold).length;
      const previous = notified.get(name);
      if (thresholdCount === 0 || (previous && now >= previous.resetsAt)) notified.delete(name);
      const resetsAt = window.resetsAt ?? Number.POSITIVE_INFINITY;
      if (now >= resetsAt || thresholdCount <= (notified.get(name)?.thresholdCount ?? 0)) return [];
      notified.set(name, { thresholdCount, resetsAt });
      return { title: `The ${name} limit is near`, body: formatQuotaUsage(window, now) };
    });
}

/** Returns a function that applies the `quotaNotices` and `startAtLogin` settings on each state change. */
export function createPreferenceApplier(
  desktop: DesktopShell,
  startedAtLogin: boolean,
): (state: RunningServiceState) => void {
  const getDueNotices = createQuotaNoticeTracker();
  let startsAtLogin = startedAtLogin;
  return ({ settings, status }) => {
    if (settings.quotaNotices)
      for (const { title, body } of getDueNotices(status.quota, Date.now())) desktop.notify(title, body);
    if (settings.startAtLogin === startsAtLogin) return;
    startsAtLogin = settings.startAtLogin;
    try {
      desktop.setStartAtLogin(startsAtLogin);
    } catch (error) {
      desktop.notify('Start at login could not be changed', getErrorMessage(error));
    }
  };
}
