import type { StatusReport } from '../../core/ledger/report-types.ts';
import type { DiagnosedAgent } from '../api/agents.ts';
import type { TelemetryReport } from '../api/telemetry.ts';
import type { Settings } from '../settings/schema.ts';

export interface RunningServiceState {
  phase: 'running';
  url: string;
  status: StatusReport;
  agents: DiagnosedAgent[];
  settings: Settings;
  telemetry: TelemetryReport;
}

/** The service's state as seen by the desktop app. */
export type ServiceState = { phase: 'starting' } | { phase: 'down'; reason: string } | RunningServiceState;

export type UpdateState =
  | { step: 'disabled' | 'idle' | 'checking' | 'current' }
  | { step: 'downloading' | 'ready' | 'installing'; version: string }
  | { step: 'failed'; reason: string };

export interface ConfirmationDialog {
  message: string;
  detail: string;
  confirmLabel: string;
}

/** The OS features that the app uses. Implemented in `electron/`. */
export interface DesktopShell {
  confirm(dialog: ConfirmationDialog): Promise<boolean>;
  showError(message: string): void;
  notify(title: string, body: string): void;
  showPage(url: string): void;
  showFile(path: string): Promise<void>;
  setStartAtLogin(enabled: boolean): void;
  /** Exits the process immediately. */
  exit(): void;
}
