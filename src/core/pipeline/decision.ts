import { findHeaderRewrite } from '../envelope/index.ts';
import type { CompressionRecord, SkipReason } from '../store/types.ts';
import { isExcludedCall } from '../tool-call/exclusions.ts';
import { classifyToolCall } from '../tool-call/index.ts';
import { formatCallLabel } from '../tool-call/label.ts';
import { hashText } from '../util/hash.ts';
import type { ConversationState } from './conversation-state.ts';
import { MIN_RESULT_TOKENS } from './cost-model.ts';
import { applyHeaderRewrite } from './header.ts';
import { decideImageCompression } from './image.ts';
import { compressSavedOutput } from './saved-output.ts';
import type { CompressFunction, CompressionDecision, CompressionJob, CompressionPolicy, RecordSlot } from './types.ts';
import { restoreClearedRead } from './unchanged-file.ts';

/** Creates the record of a result that is forwarded unchanged for the reason `skipped`. */
export function createPassthroughRecord(
  { result, key, variant }: RecordSlot,
  state: ConversationState,
  skipped: SkipReason,
): CompressionRecord {
  const callInfo = classifyToolCall(state.findCall(result));
  return {
    key,
    variant,
    id: hashText(key),
    label: formatCallLabel(callInfo),
    numbering: callInfo.numbering,
    skipped: callInfo.actions.includes('retrieve') ? 'retrieved' : skipped,
    tokensSaved: 0,
    needsRetrieve: false,
    reliesOn: [],
  };
}

/**
 * Decides how a result is sent the first time, based only on the entries before it.
 * If compression throws, the error goes to `onError` and the result is passed through as `failed`.
 */
export function decideCompression(
  slot: RecordSlot,
  state: ConversationState,
  policy: CompressionPolicy,
  compress: CompressFunction,
  onError: (error: unknown) => void,
): Promise<CompressionDecision> {
  return applyPolicy(slot, state, policy, compress).catch((error) => {
    onError(error);
    return { record: createPassthroughRecord(slot, state, 'failed') };
  });
}

async function applyPolicy(
  slot: RecordSlot,
  state: ConversationState,
  policy: CompressionPolicy,
  compress: CompressFunction,
): Promise<CompressionDecision> {
  const { result } = slot;
  const { level, retrievable, modelsDir } = policy;
  const call = state.resolveCall(result);
  const record = createPassthroughRecord(slot, state, 'paused');
  const restoredRead = restoreClearedRead(result, record, state);
  if (restoredRead) return restoredRead;
  if (policy.paused || record.skipped === 'retrieved') return { record };
  if (call && isExcludedCall(call, policy.neverTouch)) return { record: { ...record, skipped: 'never-touch' } };
  const headerRewrite = call && findHeaderRewrite(result.text, call);
  if (!result.image && !headerRewrite && result.text.length < MIN_RESULT_TOKENS)
    return { record: { ...record, skipped: 'small' } };
  const insufficientRecord = state.findRepeatedCall(result, record.label);
  if (insufficientRecord) {
    return {
      record: {
        ...record,
        skipped: 'repeated',
        kind: insufficientRecord.needsRetrieve ? insufficientRecord.kind : undefined,
      },
    };
  }
  if (result.image) return decideImageCompression(result, result.image.encodedImage, record, state, policy);

  const job: CompressionJob = {
    text: result.text,
    call,
    query: state.query,
    level: level === 'observe' ? 'balanced' : level,
    // A result without its call could be a source file, so nothing may be omitted from it.
    retrievable: retrievable && call !== undefined,
    contextTokens: state.contextTokens,
    prices: policy.prices,
    backedOffKinds: state.backedOffKinds,
    canStartClearing: policy.canStartClearing,
    sources: policy.allowBackReferences ? state.sources : [],
    modelsDir,
  };
  const restored = level === 'observe' ? undefined : await compressSavedOutput(job, policy.readSavedOutput, compress);
  const output = restored?.output ?? applyHeaderRewrite(result.text, await compress(job), headerRewrite);
  record.rejectedCheck = output.rejection?.check;
  if ('skipped' in output) return { record: { ...record, skipped: output.skipped } };
  const { text, kind, hash, tokensSaved, isLossy, reliesOn, marks } = output;
  if (level === 'observe')
    return { record: { ...record, skipped: 'observing', kind, tokensSaved }, observedText: text };
  const id = hashText(record.key + text);
  return {
    record: { ...record, id, skipped: undefined, text, kind, hash, tokensSaved, needsRetrieve: isLossy, reliesOn },
    original: { hash, text: restored?.originalText ?? result.text, label: record.label, kind, sent: text, marks },
  };
}
