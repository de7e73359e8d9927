import type { Lesson } from '../../../../core/learn/index.ts';
import { formatLocalDate } from '../../../../core/util/format.ts';
import { formatTerminalCount } from '../../../reports/terminal-format.ts';
import type { LearnReport } from './analyze.ts';

const formatLesson = ({ advice, calls, sessions, lastAt, tokens }: Lesson): string =>
  `- ${advice}\n  ${formatTerminalCount(calls, 'wasted call')} in ${formatTerminalCount(sessions, 'session')}, last on ${formatLocalDate(lastAt)}: about ${formatTerminalCount(tokens, 'token')}`;

/** `writtenFiles` is absent unless `--apply` was passed. */
export function formatLearnReport(
  { project, sessions, calls, lessons, files }: LearnReport,
  writtenFiles?: string[],
): string {
  if (sessions === 0) return `No session ran in ${project}. Run this in the project directory, or pass its path.`;
  const inputSummary = `${formatTerminalCount(calls, 'call')} in ${formatTerminalCount(sessions, 'session')}`;
  const paragraphs =
    lessons.length > 0
      ? [`From ${inputSummary}:`, ...lessons.map(formatLesson)]
      : [`Nothing to learn from ${inputSummary}.`];
  if (writtenFiles?.length) paragraphs.push(`Updated ${writtenFiles.join(', ')}.`);
  else if (lessons.length > 0)
    paragraphs.push(writtenFiles ? 'Already up to date.' : `--apply writes this to ${files.join(', ')}.`);
  return paragraphs.join('\n\n');
}
