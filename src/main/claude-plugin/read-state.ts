// After a resume, Claude Code counts a file whose Read was rewritten as not read, and rejects a write to it.
import type { Host, ToolCallResult } from './host.ts';

/** Stored in the transcript, in a row that the model and the screen never show. */
interface RewrittenRead {
  input: Record<string, unknown>;
  size: number;
  mtimeMs: number;
}

export const isNotReadError = ({ isError, text = '' }: ToolCallResult): boolean =>
  isError === true && text.includes('File has not been read yet');

/** Records the file's version beside its Read. A rewind or a compaction removes the row together with the Read. */
export async function recordRewrittenRead($: Host, input: Record<string, unknown>): Promise<void> {
  const { size, mtimeMs } = await $.fs.stat(String(input.file_path));
  const data: RewrittenRead = { input, size, mtimeMs };
  await $.session.append({ message: { type: 'system', name: 'headroom.read', content: [], data } });
}

/** Marks the file at `path` as read again, if it is unchanged since the model read it. Returns whether it did. */
export async function restoreReadState($: Host, path: string): Promise<boolean> {
  const rows = await $.session.messages({ name: 'headroom.read' });
  const reads = Array.isArray(rows) ? rows.map(({ data }) => data as RewrittenRead) : [];
  const read = reads.findLast(({ input }) => input.file_path === path);
  if (!read) return false;
  const { size, mtimeMs } = await $.fs.stat(path);
  if (size !== read.size || mtimeMs !== read.mtimeMs) return false;
  const { offset, limit } = read.input;
  const { isError, deny } = await $.tool.call({ tool: 'Read', file_path: path, offset, limit });
  return !isError && deny === undefined;
}
