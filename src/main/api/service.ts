import type { MemoryProject } from '../../core/memory/types.ts';
import type { Settings } from '../settings/schema.ts';

export interface AboutReport {
  version: string;
  /** The data directory. Omitted for a tenant. */
  folder?: string;
  /** The member that the token belongs to, on a team gateway. */
  tenant?: string;
  /** Whether the service runs the demo's synthetic traffic. */
  demo: boolean;
}

/** Needs no token. A team gateway has neither field: its members send their own tokens. */
export interface SignInReport {
  /** The text that a signed-in browser signs for its bearer token. */
  challenge?: string;
  /** How a shell runs this installation's `headroom`. */
  command?: string;
}

export interface SettingsReport {
  settings: Settings;
  /** Keys that a flag or an environment variable of the service overrides. */
  overridden: string[];
}

export interface MemoryReport {
  projects: MemoryProject[];
  /** Whether the embedding model is installed. */
  byMeaning: boolean;
}

export interface ShutdownStatus {
  /** `false` for a service that runs in a terminal, which only its user stops. */
  retiring: boolean;
  pid: number;
}

/** The fields of GET /health that are checked. */
export interface ServiceHealth {
  version: string;
  problems: string[];
  config: Pick<Settings, 'level' | 'paused'>;
}
