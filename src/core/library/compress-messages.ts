import type { Original } from '../store/types.ts';
import { sumBy } from '../util/collections.ts';
import type { JsonObject } from '../util/json.ts';
import { computeCompressionStats } from './compression-stats.ts';
import { applyMessageEdits, detectMessageFormat, parseMessages } from './formats/index.ts';
import { validateMessageOptions } from './options.ts';
import { type ProcessedEntry, processEntries, sumTokensAfter } from './process-entries.ts';
import type { CompressResult, MessageOptions, ResultReport } from './types.ts';
import { fitMessagesToBudget, type MessageWindow } from './window/index.ts';

export interface MessageCompressionOutput<Message> {
  result: CompressResult<Message>;
  /** Must be stored before the messages are sent. */
  originals: Original[];
}

/** Compresses `messages` without accessing a store. The caller stores the returned originals. */
export async function compressMessages<Message>(
  messages: readonly Message[],
  options: MessageOptions,
): Promise<MessageCompressionOutput<Message>> {
  validateMessageOptions(options);
  const { level = 'balanced', retrievable = false, neverTouch, referBack = true, tokenBudget, keepTurns = 2 } = options;
  const format = detectMessageFormat(messages);
  const processMessages = (list: readonly JsonObject[]) =>
    processEntries(parseMessages(list, format), { level, retrievable, neverTouch, allowBackReferences: referBack });
  const inputMessages = messages as readonly JsonObject[];
  const fullWindow: MessageWindow = {
    messages: inputMessages,
    processed: await processMessages(inputMessages),
    evicted: [],
  };
  const allowLossy = retrievable && level !== 'lossless';
  const window =
    tokenBudget && allowLossy
      ? await fitMessagesToBudget(fullWindow, { format, tokenBudget, keepTurns, processMessages })
      : fullWindow;

  const { processed, evicted } = window;
  const edits = processed.flatMap(({ entry, record }) =>
    entry.type === 'result' && record?.text !== undefined ? { path: entry.path, text: record.text } : [],
  );
  const originals = [
    ...evicted.map(({ original }) => original),
    ...processed.flatMap(({ record, original }) => (record?.needsRetrieve && original) || []),
  ];
  const transforms = [...evicted.map(() => 'window'), ...processed.flatMap(({ original }) => original?.kind ?? [])];
  const tokensBefore = sumBy(fullWindow.processed, (entry) => entry.tokensBefore);
  const stats = computeCompressionStats(tokensBefore, sumTokensAfter(processed), transforms);
  const result: CompressResult<Message> = {
    messages: applyMessageEdits(window.messages, format, edits) as Message[],
    ...stats,
    ccrHashes: [...new Set(originals.map(({ hash }) => hash))],
    results: processed.flatMap(toResultReport),
    warnings: processed.flatMap(({ record, failure }) => (failure ? `${record?.label} is unchanged: ${failure}` : [])),
  };
  if (tokenBudget) {
    const met = stats.tokensAfter <= tokenBudget;
    result.budget = { met, callsDropped: sumBy(evicted, ({ callCount }) => callCount) };
    if (!met) result.warnings.push(formatOverBudgetWarning(stats.tokensAfter, tokenBudget, allowLossy));
  }
  return { result, originals };
}

const toResultReport = ({ record, tokensBefore, tokensAfter }: ProcessedEntry): ResultReport | [] =>
  record ? { label: record.label, kind: record.kind, skipped: record.skipped, tokensBefore, tokensAfter } : [];

function formatOverBudgetWarning(tokens: number, budget: number, allowLossy: boolean): string {
  const cause = allowLossy
    ? 'The remainder is message text, the latest turns, and results that cannot be stored as text.'
    : 'Calls are dropped only when the model can retrieve them and the level is not lossless.';
  return `The messages contain ${tokens} tokens, over the budget of ${budget}. ${cause}`;
}
