import { LRUCache } from 'lru-cache';
import type { AppliedExtras } from '../../extras/types.ts';
import type { CompressionOutcome } from '../../pipeline/types.ts';
import { computePrefixFingerprint, type PrefixFingerprint } from '../../prompt-cache/fingerprint.ts';
import { computePromptLayout, type PromptLayout } from '../../prompt-cache/prompt-layout.ts';
import { computeCompressionId } from '../../store/compressions.ts';
import type { CompressionRecord } from '../../store/types.ts';
import { serializeToolInput } from '../../tool-call/index.ts';
import type {
  AuxiliaryUsage,
  Conversation,
  ConversationEntry,
  TokenUsage,
  WaitReason,
  WireFormat,
} from '../../wire/types.ts';
import { parseQuotaHeaders, parseQuotaPayload, type QuotaSnapshot } from '../quota.ts';
import { describeSession, type SessionInfo } from '../session/index.ts';
import { computeBranchHash } from './branches.ts';
import {
  type ClientIdentity,
  type HeaderMap,
  hasSessionId,
  identifyAccount,
  identifyClient,
  type RequestSource,
  sanitizeName,
} from './client-identity.ts';
import { analyzeDeferrableTools, type DeferrableToolUsage } from './deferrable-tools.ts';
import { sampleLastTurn, type TurnSample } from './turn-sample.ts';

const MAX_SAMPLE_CHARS = 500_000;
export const TOKEN_COUNT_PATH = /(count[_-]?tokens|input_tokens)(:rawPredict)?$/i;
const HEADROOM_TOOL_NAME = /^mcp__headroom__|headroom_(retrieve|compress|stats)$/;

/** One request and its response, from the proxy or from a transcript. */
export interface ExchangeInput extends RequestSource {
  at: number;
  status: number;
  responseHeaders?: HeaderMap;
  quotaReports?: unknown[];
  /** Absent for a route that is only relayed. */
  wire?: Pick<WireFormat, 'name' | 'deferral'>;
  conversation?: Conversation;
  outcomes: readonly CompressionOutcome[];
  upstream?: string;
  usage?: TokenUsage;
  auxiliaryUsage?: AuxiliaryUsage[];
  serviceTier?: string;
  waitingFor?: WaitReason;
  droppedReasoningCount?: number;
  extras?: AppliedExtras;
  addedMs?: number;
}

/** A text for token counting, truncated to `MAX_SAMPLE_CHARS`. */
export interface TextSample {
  text: string;
  totalChars: number;
  /** Set instead of `text` in a summary that is written to disk. */
  estimatedTokens?: number;
}

/** A tool result that is new in the request or that affects its cost. */
export interface ResultUsage {
  /** The id of its compression record. */
  id: string;
  /** Its index in the request's entries. */
  index: number;
  skipped?: string;
  rejectedCheck?: string;
  /** For retrieved text, the content kind of its original. */
  kind?: string;
  /** The pipeline's estimate. */
  estimatedTokensSaved: number;
  /** The result follows the model's last turn, but an earlier attempt at this request created its record. */
  isResent?: boolean;
  /** Present if the record is new or resent. `after` is present if the result was compressed. */
  newResult?: { label: string; hash?: string; compression?: string; before: TextSample; after?: TextSample };
  /** Image tokens come from the record and are not counted. A retrieved image has no `after`. */
  imageTokens?: { before: number; after?: number };
}

/**
 * The ledger's input for one request. It contains no credential and no replayed text, so it is cheap to post to a
 * worker. The properties that `RequestRecord` inherits are stored.
 */
export interface ExchangeSummary extends ClientIdentity {
  at: number;
  path: string;
  status: number;
  /** `model` is an inference request, `count` a token count, and `relay` any route that is not parsed. */
  purpose: 'model' | 'count' | 'relay';
  model: string;
  usage?: TokenUsage;
  auxiliaryUsage?: AuxiliaryUsage[];
  /** Set for a tier with its own prices, such as `priority` or `fast`. */
  serviceTier?: string;
  waitingFor?: WaitReason;
  /** The reasoning items that the provider dropped for a changed prefix, whoever changed it. */
  droppedReasoningCount?: number;
  /** Set if the client sends no session ID. See `computeBranchHash`. */
  branch?: string;
  lastTurn?: TurnSample;
  addedMs: number;
  changed: boolean;
  layout: PromptLayout;
  fingerprint: PrefixFingerprint;
  results: ResultUsage[];
  /** The JSON declarations of Headroom's tools in this request. */
  declarations: string;
  extras?: AppliedExtras;
  toolUse?: DeferrableToolUsage;
  quota: QuotaSnapshot[];
  session?: SessionInfo;
}

export function summarizeExchange(exchange: ExchangeInput): ExchangeSummary {
  const { at, path, outcomes, extras, upstream, conversation = { tools: [], entries: [] } } = exchange;
  const headroomTools = conversation.tools.filter(
    ({ name, declaration }) => HEADROOM_TOOL_NAME.test(name) && !declaration.defer_loading,
  );
  const layout = computePromptLayout(
    conversation,
    new Map(
      outcomes.map(({ result, record: { key, id, text }, sharedKey }) => [result, { key: sharedKey ?? key, id, text }]),
    ),
  );
  const client = identifyClient(exchange, conversation.entries);
  return {
    ...client,
    at,
    path: sanitizeName(path),
    ...summarizeResponse(exchange),
    purpose: exchange.wire ? (TOKEN_COUNT_PATH.test(path) ? 'count' : 'model') : 'relay',
    model: sanitizeName(conversation.model || 'unknown'),
    addedMs: exchange.addedMs ?? 0,
    changed:
      Boolean(extras?.level || extras?.deferredTokens || extras?.lowered || extras?.prunedTokens) ||
      outcomes.some(({ record }) => record.text !== undefined),
    layout,
    fingerprint: getCachedFingerprint(conversation, layout),
    branch: hasSessionId(exchange) ? undefined : computeBranchHash(conversation.entries),
    lastTurn: sampleLastTurn(conversation.entries, outcomes, layout),
    results: collectResultUsage(conversation.entries, outcomes, layout.firstNewIndex),
    declarations: headroomTools.map(({ declaration }) => JSON.stringify(declaration)).join(''),
    extras,
    session: describeSession(exchange, conversation, layout),
    toolUse: analyzeDeferrableTools(conversation, { agent: client.agent, wire: exchange.wire, upstream }),
  };
}

/** Returns the part of the summary that depends on the response. */
export function summarizeResponse(exchange: ExchangeInput) {
  const { at, status, usage, auxiliaryUsage, serviceTier, waitingFor, droppedReasoningCount } = exchange;
  const { requestHeaders = {}, responseHeaders = {}, quotaReports = [] } = exchange;
  const quota = [
    ...parseQuotaHeaders(responseHeaders, at),
    ...quotaReports.flatMap((report) => parseQuotaPayload(report, at)),
  ].map((snapshot) => ({ ...snapshot, account: identifyAccount(requestHeaders, responseHeaders) }));
  return { status, usage, auxiliaryUsage, serviceTier, waitingFor, droppedReasoningCount, quota };
}

const fingerprintCache = new LRUCache<string, PrefixFingerprint>({ max: 200 });

/** Caches fingerprints by prefix hash, because most requests repeat the prefix of an earlier one. */
function getCachedFingerprint(conversation: Conversation, { toolsHash, systemHash }: PromptLayout): PrefixFingerprint {
  const fingerprint = fingerprintCache.get(`${toolsHash} ${systemHash}`) ?? computePrefixFingerprint(conversation);
  fingerprintCache.set(`${toolsHash} ${systemHash}`, fingerprint);
  return fingerprint;
}

function collectResultUsage(
  entries: readonly ConversationEntry[],
  outcomes: readonly CompressionOutcome[],
  firstNewIndex: number,
): ResultUsage[] {
  const usages: ResultUsage[] = [];
  let index = 0;
  for (const { result, record, isNew, observedText } of outcomes) {
    const { id, label, hash, skipped, rejectedCheck, tokensSaved } = record;
    index = entries.indexOf(result, index);
    const isResent = !isNew && index >= firstNewIndex;
    if (!isNew && !isResent && tokensSaved === 0 && skipped !== 'retrieved') continue;
    const source = skipped === 'retrieved' ? findRetrievedRecord(result.callId, entries, outcomes) : record;
    const billedTokens = result.image && source?.imageTokens;
    const imageTokens = billedTokens && source !== record ? { before: billedTokens.before } : billedTokens;
    const [before, after] = [skipped === 'sent-before' ? '' : result.text, record.text ?? observedText];
    const samples = (isNew || isResent) && {
      isResent,
      newResult: {
        label,
        hash,
        compression: record.text && computeCompressionId(record.text),
        before: sampleText(before),
        after: after ? sampleText(after) : undefined,
      },
    };
    usages.push({
      id,
      index,
      skipped,
      rejectedCheck,
      kind: source?.kind,
      estimatedTokensSaved: tokensSaved,
      imageTokens,
      ...samples,
    });
  }
  return usages;
}

const sampleText = (text: string): TextSample => ({ text: text.slice(0, MAX_SAMPLE_CHARS), totalChars: text.length });

function findRetrievedRecord(
  callId: string,
  entries: readonly ConversationEntry[],
  outcomes: readonly CompressionOutcome[],
): CompressionRecord | undefined {
  const call = entries.findLast((entry) => entry.type === 'call' && entry.id === callId);
  const inputText = call?.type === 'call' ? serializeToolInput(call) : '';
  return outcomes.find(({ record }) => record.hash && inputText.includes(record.hash))?.record;
}
