import { SentenceModel } from './sentence-model.ts';

/** The dot product of the unit vectors `a` and `b`, at most 1. */
export function computeCosineSimilarity(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] ?? 0) * (b[index] ?? 0);
  return sum;
}

/** Returns the similarity of each text to each query, indexed `[query][text]`, or `undefined` if no model is available. */
export async function computeSimilarities(
  modelsDirectory: string,
  queries: readonly string[],
  texts: readonly string[],
): Promise<number[][] | undefined> {
  const model = new SentenceModel(modelsDirectory);
  const vectors = await model.embed([...queries, ...texts]);
  model.close();
  const queryVectors = vectors?.splice(0, queries.length);
  return (
    vectors && queryVectors?.map((queryVector) => vectors.map((vector) => computeCosineSimilarity(queryVector, vector)))
  );
}
