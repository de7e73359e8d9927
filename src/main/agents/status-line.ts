// Decides whether a persistent wrap includes Headroom's status line.
import { HeadroomError } from '../../core/errors.ts';
import { ConfigTransaction } from './config-edits/transaction.ts';
import type { ConfigEdit } from './config-edits/types.ts';
import type { AgentJournal, DesiredState } from './journal.ts';
import { STATUS_LINE_KEY } from './profiles/shared/status-line.ts';
import type { AgentProfile, ProfileContext } from './types.ts';

export const isStatusLineEdit = ({ path }: ConfigEdit): boolean => path[0] === STATUS_LINE_KEY;

export function assertStatusLineSupported({ name, getStatusLineEdit }: AgentProfile): void {
  if (!getStatusLineEdit) throw new HeadroomError('invalid_request', `${name} cannot run a status line command.`);
}

export function buildStatusLineEdits(
  { wrap, lifted: isSuspended, statusLine }: DesiredState,
  profile: AgentProfile,
  context: ProfileContext,
): ConfigEdit[] {
  const edit = wrap && statusLine && !isSuspended && profile.getStatusLineEdit?.(context);
  return edit ? [edit] : [];
}

/** A new wrap enables it by default. It stays disabled once the user has removed or replaced it in the agent's settings. */
export function resolveStatusLineState(before: AgentJournal | undefined, change: DesiredState): boolean | undefined {
  if (change.statusLine !== undefined) return change.statusLine;
  if (change.wrap && !before?.wish.wrap) return before?.wish.statusLine ?? true;
  // The edits of an interrupted writer may never have reached the file.
  const edit = before?.writer ? undefined : before?.changes.find(isStatusLineEdit);
  return edit ? new ConfigTransaction().openDocument(edit.file).containsEdit(edit) : before?.wish.statusLine;
}
