import * as z from 'zod';
import { LEVELS, type Level } from '../../../core/compress/types.ts';
import { HeadroomError } from '../../../core/errors.ts';
import { compressMessages } from '../../../core/library/compress-messages.ts';
import { parseExactJson, stringifyExactJson } from '../../../core/library/exact-json.ts';
import type { CompressResult } from '../../../core/library/types.ts';
import type { Original } from '../../../core/store/types.ts';
import { toObject, tryParseJson } from '../../../core/util/json.ts';
import { validateInput } from '../../../core/util/validation.ts';

export interface CompressMessagesInput {
  json: string;
  level: Level;
  neverTouch: string[];
}

export interface CompressMessagesOutput {
  json: string;
  originals: Original[];
}

const MESSAGE_LIST_FIELDS = ['messages', 'input', 'contents'] as const;

const compressRequestSchema = z.object({
  messages: z.array(z.unknown()).optional(),
  input: z.array(z.unknown()).optional(),
  contents: z.array(z.unknown()).optional(),
  token_budget: z.number().positive().nullish(),
  config: z
    .looseObject({
      mode: z.string().nullish(),
      default_mode: z.string().nullish(),
      level: z.enum(LEVELS).optional(),
      keep_turns: z.int().min(0).optional(),
    })
    .nullish(),
});

/** Python Headroom options that affect its output and have no equivalent here. */
const UNSUPPORTED_COMPAT_OPTIONS = ['compress_user_messages', 'target_ratio', 'protect_recent', 'frozen_message_count'];

/** Handles the body of `POST /v1/compress`. Returns the response body and the originals that the caller must store. */
export async function compressRequestBody(input: CompressMessagesInput): Promise<CompressMessagesOutput> {
  const { level, neverTouch } = input;
  const json = input.json.trim();
  const body = tryParseJson(json);
  if (body === undefined) throw new HeadroomError('invalid_request', 'The body is not valid JSON.');
  const { token_budget, config, ...messageLists } = validateInput(compressRequestSchema, body);
  const listField = MESSAGE_LIST_FIELDS.find((name) => messageLists[name]);
  if (!listField)
    throw new HeadroomError(
      'invalid_request',
      'The body must have a "messages" or "input" array, or a "contents" array.',
    );

  const { result, originals } = await compressMessages(toObject(parseExactJson(json))[listField] as unknown[], {
    level: config?.level ?? level,
    retrievable: config?.mode === 'ccr',
    neverTouch,
    tokenBudget: token_budget ?? undefined,
    keepTurns: config?.keep_turns,
  });
  const ignoredOptionWarnings = UNSUPPORTED_COMPAT_OPTIONS.filter((name) => config?.[name]).map(
    (name) => `config.${name} is not supported, and was ignored.`,
  );
  return {
    json: stringifyExactJson({
      [listField]: result.messages,
      ...buildCompatStatistics(result),
      warnings: [...result.warnings, ...ignoredOptionWarnings],
    }),
    originals: config?.default_mode === 'simulate' ? [] : originals,
  };
}

/** Uses Python Headroom's field names. */
function buildCompatStatistics({ transformsApplied: kinds, budget, ...result }: CompressResult<unknown>): object {
  return {
    tokens_before: result.tokensBefore,
    tokens_after: result.tokensAfter,
    tokens_saved: result.tokensSaved,
    compression_ratio: result.compressionRatio,
    transforms_applied: kinds,
    transforms_summary: Object.fromEntries(
      [...new Set(kinds)].map((kind) => [kind, kinds.filter((other) => other === kind).length]),
    ),
    ccr_hashes: result.ccrHashes,
    budget: budget && { met: budget.met, calls_dropped: budget.callsDropped },
  };
}
