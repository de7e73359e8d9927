import type { FastifyInstance, FastifyReply } from 'fastify';
import * as z from 'zod';
import { createRetrieveTool } from '../../../core/library/retrieve-tool.ts';
import { findOriginal } from '../../../core/retrieve/find-original.ts';
import { executeRetrieveCall, retrieveToolInputSchema } from '../../../core/retrieve/tool.ts';
import { estimateTokens } from '../../../core/tokens/estimate.ts';
import { toObject } from '../../../core/util/json.ts';
import { validateInput } from '../../../core/util/validation.ts';
import type { TenantContext } from '../context.ts';
import { queryOriginalInWorker } from '../offload/retrieval.ts';
import { yieldToEventLoop } from '../scheduler.ts';

const ESTIMATE_SLICE_CHARS = 500_000;

const retrieveRequestSchema = retrieveToolInputSchema.extend({ hash: z.string().min(1) });
const toolCallRequestSchema = z.object({
  tool_call: z.looseObject({}),
  provider: z.enum(['anthropic', 'openai']).default('anthropic'),
});

/** A hash can only be derived from its text, so these routes require no token. */
export async function registerRetrieveRoutes(app: FastifyInstance, { store }: TenantContext): Promise<void> {
  async function retrieveOriginal(request: unknown): Promise<object> {
    const { hash, ...retrieval } = validateInput(retrieveRequestSchema, request);
    const { text, label, picture: image } = await findOriginal(store, hash);
    if (image) return { hash, original_content: text, original_image: image, tool_name: label };
    if (Object.keys(retrieval).length > 0) return { hash, ...(await queryOriginalInWorker(text, retrieval)) };
    return { hash, original_content: text, original_tokens: await estimateTokensWithYields(text), tool_name: label };
  }
  app.post('/v1/retrieve', async ({ body }, reply) => sendJsonWithYields(await retrieveOriginal(body), reply));
  app.get('/v1/retrieve/:hash', async ({ params }, reply) => sendJsonWithYields(await retrieveOriginal(params), reply));

  // For agents in other languages: the tool declaration, and a tool result message that is ready to append.
  app.get('/v1/retrieve/tool', async () => {
    const { name, description, parameters } = createRetrieveTool();
    return { name, description, parameters };
  });
  app.post('/v1/retrieve/tool_call', async ({ body }) => {
    const { tool_call: call, provider } = validateInput(toolCallRequestSchema, body);
    const { content, success } = await executeRetrieveCall(
      store,
      call.input ?? toObject(call.function).arguments,
      queryOriginalInWorker,
    );
    const tool_result =
      provider === 'openai'
        ? { role: 'tool', tool_call_id: call.id, content }
        : { type: 'tool_result', tool_use_id: call.id, content };
    return { tool_result, success, data: { content } };
  });
}

async function estimateTokensWithYields(text: string): Promise<number> {
  let tokenCount = 0;
  for (let start = 0; start < text.length; start += ESTIMATE_SLICE_CHARS) {
    await yieldToEventLoop();
    tokenCount += estimateTokens(text.slice(start, start + ESTIMATE_SLICE_CHARS));
  }
  return tokenCount;
}

/** Yields before serializing and before encoding, which are each slow for an original of several megabytes. */
async function sendJsonWithYields(value: object, reply: FastifyReply): Promise<FastifyReply> {
  await yieldToEventLoop();
  const json = JSON.stringify(value);
  await yieldToEventLoop();
  return reply.type('application/json; charset=utf-8').send(Buffer.from(json));
}
