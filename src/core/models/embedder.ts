import { Tokenizer } from '@huggingface/tokenizers';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { readVerifiedModelFile } from './installation.ts';
import type { ModelManifest } from './manifest.ts';

/** Returns the embedding of `text` as a unit vector. */
type EmbedFunction = (text: string) => Promise<Float32Array>;

/** Typical upper bound of a token's length. Longer input is truncated before tokenizing. */
const CHARS_PER_TOKEN = 8;

/** Loads the model's weights and tokenizer. Rejects if a file fails its checksum. */
export async function loadEmbedder(modelsDirectory: string, model: ModelManifest): Promise<EmbedFunction> {
  const [weights, vocabulary] = await Promise.all([
    readVerifiedModelFile(modelsDirectory, model, model.files.weights),
    readVerifiedModelFile(modelsDirectory, model, model.files.tokenizer),
  ]);
  const tokenizer = new Tokenizer(JSON.parse(vocabulary.toString()), {});
  const session = await InferenceSession.create(weights, { intraOpNumThreads: 1, interOpNumThreads: 1 });
  const createTensor = (values: number[]) =>
    new Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);

  // No batching: in a quantized model, an embedding would depend on the other texts in its batch.
  return async (text) => {
    const { ids } = tokenizer.encode(text.slice(0, model.maxTokens * CHARS_PER_TOKEN));
    ids.splice(model.maxTokens - 1, ids.length - model.maxTokens);
    const { last_hidden_state: hiddenStates } = await session.run({
      input_ids: createTensor(ids),
      attention_mask: createTensor(ids.map(() => 1)),
      token_type_ids: createTensor(ids.map(() => 0)),
    });
    return computeMeanPooling(hiddenStates?.data as Float32Array, ids.length);
  };
}

/** Averages the token embeddings and normalizes the result to a unit vector. */
function computeMeanPooling(hiddenStates: Float32Array, tokenCount: number): Float32Array {
  const sum = new Float32Array(hiddenStates.length / tokenCount);
  hiddenStates.forEach((value, index) => {
    sum[index % sum.length] = (sum[index % sum.length] ?? 0) + value;
  });
  const norm = Math.hypot(...sum);
  return sum.map((value) => value / norm);
}
