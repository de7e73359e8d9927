import type { PromptItem } from '../../../../core/optimize/types.ts';
import { toObject } from '../../../../core/util/json.ts';

export const listToolItems = (tokensByName: Record<string, number>): PromptItem[] =>
  Object.entries(tokensByName).map(([name, tokens]) => ({ kind: 'tool', name, tokens }));

/** A server's size is unknown, because only starting it would show its tools. */
export const listEnabledServers = (serversByName: unknown): PromptItem[] =>
  Object.entries(toObject(serversByName)).flatMap(([name, server]) =>
    toObject(server).enabled === false ? [] : { kind: 'server', name, tokens: null },
  );
