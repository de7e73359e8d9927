/** An entry for the `neverTouch` setting, and what it covers. */
export interface ExclusionSuggestion {
  subject: 'command' | 'file' | 'tool';
  entry: string;
}

/** Derives an exclusion from the `label` of a tool call. Returns `undefined` if the label does not identify the call. */
export function suggestExclusion(label: string): ExclusionSuggestion | undefined {
  const [, command] = /^`(.+)`$/s.exec(label) ?? [];
  if (command) return { subject: 'command', entry: `command:${replaceUnknownText(command)}` };
  const [, tool, path] = /^(\S+) (?:call$|for `|of (.+)$)/s.exec(label) ?? [];
  if (path) return { subject: 'file', entry: `path:${replaceUnknownText(path)}` };
  return tool ? { subject: 'tool', entry: tool } : undefined;
}

/** A label masks credentials and is truncated. A comma would split the entry where the setting is edited as a list. */
const replaceUnknownText = (text: string): string => text.replace(/(?:\*+|,|…$)+/g, '*');
