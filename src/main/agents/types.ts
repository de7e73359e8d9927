import type { AgentFeatures, ConfiguredItem, HiddenItem, HidingMethod, PromptItem } from '../../core/optimize/types.ts';
import type { SettingOverride, WrapMode } from '../api/agents.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import type { ConfigEdit, KeySelector } from './config-edits/types.ts';

/** An executable with its arguments and additional environment variables. */
export interface ProcessCommand {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The platform, directories and environment variables that locate an agent's config. */
export interface HostEnvironment {
  platform: NodeJS.Platform;
  userHome: string;
  /** XDG_CONFIG_HOME, or `.config` in `userHome`. */
  configHome: string;
  /** The agent's working directory. */
  cwd: string;
  /** Reads a directory, URL or mode. A persistent wrap stores the value in the journal, so never read a secret. */
  getVariable(name: string): string | undefined;
  /** Whether a variable is set. Its value is not stored. */
  hasVariable(name: string): boolean;
}

/** The input of a profile's methods. Profiles access config file contents only through it. */
export interface ProfileContext extends HostEnvironment {
  configDirectory: string;
  statusLineCommand: ProcessCommand;
  /** The command that starts Headroom's MCP server. */
  mcpServer: ProcessCommand;
  /** Where `AgentPlugin.install` writes the plugin. */
  pluginDirectory: string;
  /** Where `AgentOptimizer.installFiles` writes the plugin that defers tools. */
  deferralPluginDirectory: string;
  /** Returns the value at `path` in a config file, or the entire config if `path` is empty. */
  readConfig(file: string, ...path: KeySelector[]): unknown;
  /** Registers `baseUrl` as an upstream, and returns the proxy URL that forwards to it. */
  getProxyUrl(baseUrl: string): string;
  /** The proxy URL for providers that the service detects from the request. */
  proxyBaseUrl: string;
}

export interface LaunchContext extends ProfileContext {
  /** The arguments that the user passed to the agent. */
  args: string[];
  /** `undefined` if the user has expressed no choice. */
  statusLine?: boolean;
  /** Headroom's MCP server and any other requested one, by name. */
  mcpServers: Record<string, ProcessCommand>;
  /** Writes `value` as JSON to a private file that is deleted when the agent exits, and returns its path. */
  writeTempFile(name: string, value: unknown): string;
}

export interface LaunchConfig {
  args?: string[];
  env?: Record<string, string>;
  /** Printed before the agent starts. */
  notes?: string[];
}

/** What the proxy would disable or break in one user's setup. */
export interface ProxyDrawback {
  reason: string;
  /** It affects a policy or the route, so the proxy is used only on request. */
  isCritical: boolean;
}

/** Plugin mode: the agent sends its tool results to the service, and its requests directly to the provider. */
export interface AgentPlugin {
  /** The oldest version of the agent that is known to load the plugin. */
  minVersion: string;
  /** The oldest version of the agent that keeps a model's full context window behind a proxy. */
  fullProxyContextVersion: string;
  /** One line on each mode. */
  summaries: Record<WrapMode, string>;
  install(paths: DataPaths): void;
  buildLaunch(context: LaunchContext): LaunchConfig;
  getEdits(context: ProfileContext): ConfigEdit[];
  findProxyDrawback(context: ProfileContext): ProxyDrawback | undefined;
  /** Returns why the agent would not load the plugin. */
  findBlocker(context: ProfileContext): string | undefined;
}

/** The agent's own settings that `headroom optimize` can change. */
export interface AgentOptimizer {
  listItems(context: ProfileContext): ConfiguredItem[];
  /** Returns `undefined` if `item` is essential, or if the user has a setting for it. */
  selectHidingMethod(context: ProfileContext, item: PromptItem, features: AgentFeatures): HidingMethod | undefined;
  /** An edit replaces the one that the wrap in `wrapMode` makes to the same key. */
  getHidingEdits(context: ProfileContext, items: readonly HiddenItem[], wrapMode?: WrapMode): ConfigEdit[];
  /** Writes what the edits for `items` refer to, and removes what they no longer need. */
  installFiles?(paths: DataPaths, items: readonly HiddenItem[]): void;
  /** Returns no edit if another setting decides the TTL. */
  getLongCacheTtlEdits?(context: ProfileContext): ConfigEdit[];
}

/** Describes how to detect, launch and configure one agent. */
export interface AgentProfile {
  id: string;
  aliases?: string[];
  name: string;
  /** The executable's name on the PATH. */
  executable?: string;
  installHint: string;
  /** The version that the end-to-end tests run. */
  testedVersion?: string;
  getConfigDirectory(host: HostEnvironment): string;
  /** Routes one launch, using only arguments and environment variables. */
  buildLaunch?(context: LaunchContext): LaunchConfig;
  /** Serena's `--context` for this agent. Requires a `buildLaunch` that accepts additional MCP servers. */
  serenaContext?: string;
  /** The persistent edits that route the agent's traffic to the proxy. */
  getRoutingEdits?(context: ProfileContext): ConfigEdit[];
  /** The persistent edits that register Headroom's MCP server. */
  getRetrievalEdits?(context: ProfileContext, isRouted?: boolean): ConfigEdit[];
  /** The tools that those edits let the model call without a permission prompt. */
  preapprovedTools?: string;
  plugin?: AgentPlugin;
  optimizer?: AgentOptimizer;
  /** Lists the credentials of the agent's login, if it sends them. A short-lived token can be given as its prefix. */
  listLoginKeys?(context: ProfileContext): string[];
  /** Finds settings that take precedence over the persistent edits. */
  findOverrides?(context: ProfileContext): SettingOverride[];
  /** Returns why the routing edits in the agent's files now make its requests fail. */
  findRouteConflict?(context: ProfileContext): string | undefined;
  /** The persistent edit that adds Headroom's status line, or `undefined` if the user has one. */
  getStatusLineEdit?(context: ProfileContext): ConfigEdit | undefined;
  getManualSteps?(context: ProfileContext): string[];
  /** Whether the agent's open sessions apply a changed settings file. */
  reloadsSettings?: boolean;
  /** Limitations of the agent under Headroom. */
  notes?: string[];
}
