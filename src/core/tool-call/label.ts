import { alignToCodePoint } from '../text/lines.ts';
import { redactCredentials } from './credentials.ts';
import type { ToolCallInfo } from './types.ts';

const MAX_LABEL_CHARS = 80;
/** Redaction sees more than the label shows, because what identifies a secret may follow it. */
const MAX_REDACTED_CHARS = 1000;

/** Formats a short label by which the model can identify the call: "Read of src/app.ts", "`git diff`". */
export function formatCallLabel({ tool, command, files, pattern }: ToolCallInfo): string {
  if (command) return `\`${formatArgument(command)}\``;
  if (files[0]) return `${tool} of ${formatArgument(redactPrefix(files[0]).split(/[/\\]/).slice(-3).join('/'))}`;
  return pattern ? `${tool} for \`${formatArgument(pattern)}\`` : `${tool} call`;
}

/** Redacts a label that was stored with its credentials. */
export function redactStoredLabel(label: string): string {
  const [, prefix = '', argument = label, suffix = ''] = /^([^`]*`)(.*)(`)$/s.exec(label) ?? [];
  return prefix + redactCredentials(argument) + suffix;
}

const truncateText = (text: string, maxChars: number): string =>
  text.length > maxChars ? `${text.slice(0, alignToCodePoint(text, maxChars))}…` : text;

const redactPrefix = (text: string): string => redactCredentials(truncateText(text, MAX_REDACTED_CHARS));

/** Returns the first `maxChars` characters of `text` on one line, with credentials redacted. */
export const formatRedactedText = (text: string, maxChars: number): string =>
  truncateText(redactPrefix(text).replace(/\s+/g, ' ').trim(), maxChars);

const formatArgument = (text: string): string => formatRedactedText(text, MAX_LABEL_CHARS).replace(/[«»]/g, '"');
