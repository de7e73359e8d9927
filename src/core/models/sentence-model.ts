import { createSerialQueue } from '../util/async.ts';
import { Subprocess } from '../util/subprocess.ts';
import type { EmbeddingRequest } from './embedding-process.ts';
import { isModelPresent } from './installation.ts';
import { MODEL_MANIFESTS } from './manifest.ts';

/** Includes the start of the subprocess and the loading of the model. */
const EMBED_TIMEOUT_MS = 10_000;
const IDLE_TIMEOUT_MS = 60_000;

/**
 * Runs the installed embedding model in a subprocess, which is started on demand and stopped when idle.
 * A thread is unsafe here: terminating one while onnxruntime is running aborts the entire process.
 */
export class SentenceModel {
  readonly #modelsDirectory: string;
  readonly #subprocess = new Subprocess<EmbeddingRequest, Float32Array[]>(
    new URL('embedding-process.js', import.meta.url),
  );
  readonly #enqueue = createSerialQueue();
  #idleTimer?: NodeJS.Timeout;

  constructor(modelsDirectory: string) {
    this.#modelsDirectory = modelsDirectory;
  }

  /** Returns one embedding per text, or `undefined` if no model is installed, it fails to load, or `timeoutMs` elapses. */
  embed(texts: readonly string[], timeoutMs = EMBED_TIMEOUT_MS): Promise<Float32Array[] | undefined> {
    return this.#enqueue(async () => {
      const modelsDirectory = this.#modelsDirectory;
      const model = MODEL_MANIFESTS.find((candidate) => isModelPresent(modelsDirectory, candidate));
      if (!model) return undefined;
      clearTimeout(this.#idleTimer);
      const vectors = await this.#subprocess.run({ modelsDirectory, model, texts }, timeoutMs).catch(() => undefined);
      if (vectors) this.#idleTimer = setTimeout(() => this.close(), IDLE_TIMEOUT_MS).unref();
      return vectors;
    });
  }

  close(): void {
    this.#subprocess.close();
  }
}
