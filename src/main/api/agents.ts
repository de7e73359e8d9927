/** A setting that takes precedence over Headroom's, so that the agent's traffic may bypass the proxy. */
export interface SettingOverride {
  /** A variable, or a dotted key. */
  setting: string;
  /** A file's path, or "the environment". */
  source: string;
}

export type WrapMode = 'proxy' | 'plugin';

/** The user's choices for a persistent wrap. An absent one keeps its current value, or gets its default. */
export interface WrapOptions {
  mode?: WrapMode;
  statusLine?: boolean;
}

/** The mode selected for an agent that has both. */
export interface WrapModeChoice {
  mode: WrapMode;
  /** One line on each mode. */
  summaries: Record<WrapMode, string>;
  /** What the proxy would disable or break in this setup. */
  reason?: string;
  /** Why `mode` cannot be used. */
  problem?: string;
}

export interface AgentStatus {
  /** The argument of `headroom wrap`. */
  id: string;
  name: string;
  detected: boolean;
  /** The command or URL that installs the agent. */
  install: string;
  /** The version that was tested with Headroom. Absent if the profile only follows the agent's docs. */
  triedWith?: string;
  /** What the switch does: routes the traffic, or only registers retrieval and leaves `manualSteps`. */
  switches: 'traffic' | 'retrieval';
  /** The state of the switch. It stays `true` while the wrap is suspended. */
  wrapped: boolean;
  /** Whether the agent can use either the proxy or a plugin. */
  hasModes: boolean;
  /** Set while `wrapped`. */
  mode?: WrapMode;
  /** Suspended by a quit: the edits are reverted until the next start. */
  lifted: boolean;
  /** Whether the agent's settings contain Headroom's MCP server. */
  retrieval: boolean;
  overrides: SettingOverride[];
  /** Steps that the user must perform in the agent. */
  manualSteps: string[];
  /** Features that behave differently when the agent is wrapped. */
  notes: string[];
  /** A settings file that does not parse, or a key of Headroom's that another program has changed. */
  problem?: string;
  /** In epoch milliseconds. */
  lastRequestAt?: number;
}

export interface AgentRepair {
  /** May contain commands in backticks. */
  instruction: string;
  /** `reapply` wraps the agent again. The others are dashboard pages. */
  action?: 'reapply' | 'settings' | 'requests';
}

/** Whether the agent's traffic reaches Headroom, and if not, why. */
export interface AgentDiagnosis {
  state: 'off' | 'routed' | 'waiting' | 'not-routed' | 'failing';
  /** The level of the finding in `headroom doctor`. */
  level: 'ok' | 'warning' | 'failure';
  cause?: string;
  repair?: AgentRepair;
}

export interface DiagnosedAgent extends AgentStatus {
  diagnosis: AgentDiagnosis;
}

export interface AgentsReport {
  agents: DiagnosedAgent[];
  /** The latest model request of any client. */
  latestRequest?: { agent: string; at: number; failure?: AgentDiagnosis };
  /** The name of the agent that uses each upstream that a wrap registered, by upstream name. */
  upstreamUsers: Record<string, string>;
  /** To show before quitting, if recent conversations would be affected. */
  warning?: string;
}

export interface ConfigFileChange {
  path: string;
  action: 'create' | 'edit' | 'delete';
  /** Only the lines that change, each after "+" or "-". The rest of a file may hold keys, and is never sent. */
  diff: string[];
}

export interface AgentTogglePreview {
  /** The effects of the switch, one sentence each. Only the service's route provides it. */
  summary?: string[];
  changes: ConfigFileChange[];
  manualSteps: string[];
  /** Set when switching on an agent that can run a status line command. A `user-defined` one is never replaced. */
  statusLine?: 'on' | 'off' | 'user-defined';
  /** Set when switching on an agent that has two modes. */
  choice?: WrapModeChoice;
  /** To show before switching off, if recent conversations would be affected. */
  warning?: string;
}
