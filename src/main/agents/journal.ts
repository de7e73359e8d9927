import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { HeadroomError } from '../../core/errors.ts';
import type { HiddenItem } from '../../core/optimize/types.ts';
import { toObject, tryParseJson } from '../../core/util/json.ts';
import type { WrapMode } from '../api/agents.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { readFileIfExists, writeFileAtomically } from '../platform/files.ts';
import type { UndoLog } from './config-edits/transaction.ts';

/** The configuration that the user requested for one agent. Stored in the journal. */
export interface DesiredState {
  /** The mode of the persistent wrap (`--lasting`), if any. */
  wrap?: WrapMode;
  /** Whether the wrap includes Headroom's status line. */
  statusLine?: boolean;
  /** Set by `headroom mcp install`, and independent of `wrap`. */
  mcp?: boolean;
  /** The wrap is suspended: the app has quit, so its edits are reverted until the next start. */
  lifted?: boolean;
  /** Set by `headroom optimize`. They need no service, so they are independent of `wrap` and `lifted`. */
  hiddenItems?: HiddenItem[];
  longCacheTtl?: boolean;
}

/** A write-ahead record of the edits to one agent's config files. Stored as JSON, so its property names are fixed. */
export interface AgentJournal extends UndoLog {
  wish: DesiredState;
  /** When the edits were made, in epoch milliseconds. */
  at: number;
  /** The service URL and the Headroom command that the edits contain. */
  url: string;
  command: string[];
  /** The flags of the service, which the login entry repeats. */
  serviceFlags?: string[];
  /** The variables that the profile read. A service started at login does not inherit the shell's environment. */
  variables: Record<string, string>;
  /** The PID of the process that is applying the edits. Absent once they are complete. */
  writer?: number;
}

const getJournalPath = (paths: DataPaths, agentId: string): string => join(paths.journals, `${agentId}.json`);

export function readJournal(paths: DataPaths, agentId: string): AgentJournal | undefined {
  const text = readFileIfExists(getJournalPath(paths, agentId));
  if (text === undefined) return undefined;
  const journal = tryParseJson(text);
  if (Array.isArray(toObject(journal).changes)) return migrateHookMode(journal as AgentJournal);
  const fix = "Remove Headroom's keys from the agent's settings manually, then delete the journal.";
  throw new HeadroomError('settings', `The journal ${getJournalPath(paths, agentId)} is corrupt. ${fix}`);
}

/** Version 0.1's `hook` mode is now the plugin. Without its `command` the journal is stale, so its edits are redone. */
const migrateHookMode = (journal: AgentJournal): AgentJournal =>
  toObject(journal.wish).wrap === 'hook'
    ? { ...journal, wish: { ...journal.wish, wrap: 'plugin' }, command: [] }
    : journal;

export function writeJournal(paths: DataPaths, agentId: string, journal: AgentJournal): void {
  writeFileAtomically(getJournalPath(paths, agentId), JSON.stringify(journal, null, 2));
}

export const deleteJournal = (paths: DataPaths, agentId: string): void =>
  rmSync(getJournalPath(paths, agentId), { force: true });

/** Lists the agents whose config files Headroom has edited. */
export const listJournaledAgentIds = ({ journals }: DataPaths): string[] =>
  (existsSync(journals) ? readdirSync(journals) : []).flatMap((name) =>
    name.endsWith('.json') ? basename(name, '.json') : [],
  );

export const isRoutedThroughProxy = ({ wrap, lifted: isSuspended }: DesiredState = {}): boolean =>
  wrap === 'proxy' && !isSuspended;

const usesService = ({ wrap, lifted: isSuspended }: DesiredState = {}): boolean => wrap !== undefined && !isSuspended;

/** Whether the wrap of any agent `matches`. An unreadable journal counts as one that does. */
export const hasPersistentWraps = (
  paths: DataPaths,
  matches = usesService,
  agentIds = listJournaledAgentIds(paths),
): boolean =>
  agentIds.some((agentId) => {
    try {
      return matches(readJournal(paths, agentId)?.wish);
    } catch {
      return true;
    }
  });
