import type { Level } from '../compress/types.ts';
import { loadTokenCounter } from '../tokens/count.ts';
import type { TranscriptDiscovery } from '../transcripts/discovery.ts';
import { type ScanProgressCallback, TranscriptScanner } from '../transcripts/index.ts';
import type { TranscriptSession } from '../transcripts/types.ts';
import { AuditAggregator } from './aggregator.ts';
import { type BilledTurn, type BillingOptions, readBilledTurns } from './billed-turns.ts';
import { extractQuotedLines, findOmittedEditLines } from './edits.ts';
import { PromptSplitter } from './prompt-sections.ts';
import { ConversationReplay, type ReplayOptions } from './replay.ts';
import type { AuditReport } from './types.ts';

export interface AuditOptions extends ReplayOptions, BillingOptions {
  level: Level;
  onProgress?: ScanProgressCallback;
}

/** Replays transcripts through the pipeline. The work for a request depends only on the entries that it adds. */
export async function auditTranscripts(discovery: TranscriptDiscovery, options: AuditOptions): Promise<AuditReport> {
  const scanner = new TranscriptScanner(discovery, options.onProgress);
  const aggregator = new AuditAggregator(options.prices);
  const sessionOptions = { ...options, countTokens: await loadTokenCounter() };
  let sessionCount = 0;
  await scanner.forEachSession(async (session) => {
    if (await auditSession(session, sessionOptions, aggregator)) sessionCount++;
  });
  const { bytes, skipped } = scanner;
  return {
    level: options.level,
    files: discovery.transcripts.length,
    bytes,
    sessions: sessionCount,
    ...aggregator.report,
    skipped,
  };
}

/** Audits one session. Returns `true` if any of its requests was counted. */
async function auditSession({ agent, turns }: TranscriptSession, options: AuditOptions, aggregator: AuditAggregator) {
  const replay = new ConversationReplay(options);
  const splitter = new PromptSplitter();
  let hasCountedRequest = false;
  for await (const turn of readBilledTurns(turns, options)) {
    const { bill, isCounted } = turn;
    replay.rewind(turn.retainedEntryCount);
    await replay.appendEntries(turn.inputEntries);
    if (bill) {
      const prompt = splitter.split(bill, replay.sentTokens);
      if (isCounted) aggregator.recordRequest({ agent, turn, bill, prompt, replay });
      hasCountedRequest ||= isCounted;
      replay.markSent();
    }
    if (isCounted) auditToolCalls(agent, turn, replay, aggregator);
    await replay.appendEntries(turn.responseEntries);
  }
  return hasCountedRequest;
}

function auditToolCalls(
  agent: string,
  { responseEntries, request }: BilledTurn,
  replay: ConversationReplay,
  aggregator: AuditAggregator,
): void {
  for (const call of responseEntries.filter((entry) => entry.type === 'call')) {
    aggregator.toolTracker.recordCall(agent, call.name);
    const quotedLines = extractQuotedLines(call);
    if (quotedLines.length === 0) continue;
    const omission = findOmittedEditLines(call, quotedLines, replay);
    aggregator.recordEdit(omission && { at: request?.at ?? 0, ...omission });
  }
}
