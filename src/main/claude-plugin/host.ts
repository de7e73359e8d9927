// The part of Claude Code's plugin API that the plugin uses. Its `plugin-authoring` skill has the full declarations.
import type { PluginResponse } from '../api/plugin.ts';

export interface ContentBlock {
  type: string;
  id?: string;
  tool_use_id?: string;
  input?: Record<string, unknown>;
  text?: string;
  content?: string | ContentBlock[];
}

export interface Message {
  role?: string;
  content: ContentBlock[];
}

export interface ToolCallResult {
  isError?: true;
  text?: string;
  deny?: string;
}

/** Claude Code finds a plugin's calls by scanning its source, so a value of this type must be named `$`. */
export interface Host {
  plugin: { root: string };
  env: { get(name: string): Promise<string | undefined> };
  fs: { read(path: string): Promise<string>; stat(path: string): Promise<{ size: number; mtimeMs: number }> };
  http: { fetch(url: string, init: object): Promise<{ ok: boolean; status: number; text: string }> };
  agent: { list(): Promise<{ id: string; type: string }[]> };
  tool: { list(): Promise<{ name: string }[]>; call(call: object): Promise<ToolCallResult> };
  session: {
    id(): Promise<string>;
    root(): Promise<string>;
    model(): Promise<string>;
    usage(): Promise<{ rateLimits: PluginResponse['rateLimits']; promptCache?: { ttl: string } }>;
    messages(query: { as: 'api'; agentId?: string }): Promise<Message[] | { deny: string }>;
    messages(query: { name: string }): Promise<{ data?: unknown }[] | { deny: string }>;
    append(row: { message: object; agentId?: string }): Promise<unknown>;
  };
}

export interface AppendEvent {
  message: Message;
  origin: { tool?: string };
  agentId?: string;
}

export interface StepEvent {
  agentId?: string;
}

export interface FileToolEvent {
  file_path?: string;
  agentId?: string;
}

export interface RenderEvent {
  props: { tool_use_id: string; output?: unknown };
}

type Hook<Event, Result> = ($: Host, event: Event, next: (event: Event) => Result) => Result;

/** A hook that throws is skipped, and Claude Code continues without it. */
export interface RegisterHook {
  (name: 'session.append', matcher: object, hook: Hook<AppendEvent, Promise<unknown>>): void;
  (name: 'tool.call', matcher: object, hook: Hook<FileToolEvent, Promise<ToolCallResult>>): void;
  (name: 'ui.render', matcher: object, hook: Hook<RenderEvent, unknown>): void;
  (name: 'prompt.submit', hook: Hook<object, Promise<unknown>>): void;
  (name: 'turn.step', hook: Hook<StepEvent, AsyncGenerator<unknown, { usage: PluginResponse['usage'] | null }>>): void;
}
