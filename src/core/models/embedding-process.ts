// Entry point of the embedding subprocess. The build emits it beside the bundle that starts it.
import { handleSubprocessTasks } from '../util/subprocess.ts';
import { loadEmbedder } from './embedder.ts';
import type { ModelManifest } from './manifest.ts';

export interface EmbeddingRequest {
  modelsDirectory: string;
  model: ModelManifest;
  texts: readonly string[];
}

let embedderPromise: ReturnType<typeof loadEmbedder> | undefined;

handleSubprocessTasks(async ({ modelsDirectory, model, texts }: EmbeddingRequest) => {
  embedderPromise ??= loadEmbedder(modelsDirectory, model);
  const embed = await embedderPromise;
  const vectors: Float32Array[] = [];
  for (const text of texts) vectors.push(await embed(text));
  return vectors;
});
