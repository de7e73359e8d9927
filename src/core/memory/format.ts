import { formatLocalDate, formatPlainCount } from '../util/format.ts';
import type { Memory, MemoryDetail, MemoryImportResult, MemoryMatch, MemorySaveResult } from './types.ts';

/** Formats a memory with its author and date. Continuation lines are indented, so they cannot mimic another memory. */
export function formatMemory({ id, content, scope, topic, source = 'the user', updatedAt, via }: MemoryMatch): string {
  const notes = [
    `${source}, ${formatLocalDate(updatedAt)}`,
    scope !== 'user' && `${scope} scope`,
    topic && `topic: ${topic}`,
    via && `linked by ${via}`,
  ];
  const text = `#${id} ${content} (${notes.filter(Boolean).join('; ')})`;
  return text.replace(/\r\n?|\n/g, '\n  ').replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');
}

const formatReplacedMemory = ({ id, content, topic }: Memory): string =>
  `${JSON.stringify(content)} (#${id}${topic ? `, topic ${JSON.stringify(topic)}` : ''})`;

export function formatSaveResult({ outcome, memory: { id }, replaced, similar }: MemorySaveResult): string {
  const replacement = replaced.length > 0 ? `, in place of ${replaced.map(formatReplacedMemory).join(' and ')}` : '';
  const message = {
    added: `Saved as #${id}.`,
    merged: `Already known as #${id}${replacement && ', and saved'}${replacement.slice(1)}.`,
    superseded: `Saved as #${id}${replacement}. If both hold, give each its own topic.`,
  }[outcome];
  if (similar.length === 0) return message;
  return [`${message} Similar, and perhaps out of date now:`, ...similar.map(formatMemory)].join('\n');
}

export const formatImportResult = ({ imported, skipped, replaced }: MemoryImportResult): string =>
  [
    `Imported ${formatPlainCount(imported, 'memory')}.`,
    ...(skipped > 0 ? [`Skipped ${skipped}: the same fact, or a newer one on its topic, exists.`] : []),
    ...replaced.map((memory) => `Replaced ${formatReplacedMemory(memory)} with a newer fact.`),
  ].join('\n');

export function formatMemoryDetail(detail: MemoryDetail): string {
  const { owner, importance, createdAt, entities, earlier, related } = detail;
  return [
    formatMemory(detail),
    `First saved ${formatLocalDate(createdAt)}, importance ${importance}${owner && `, for ${owner}`}.`,
    ...(entities.length > 0 ? [`Names: ${entities.join(', ')}`] : []),
    ...earlier.map(({ content, until }) => `Until ${formatLocalDate(until)}: ${JSON.stringify(content)}`),
    ...related.map(formatMemory),
  ].join('\n');
}
