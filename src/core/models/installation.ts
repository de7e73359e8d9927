import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { HeadroomError } from '../errors.ts';
import type { ModelFile, ModelManifest } from './manifest.ts';

/** Opens a byte stream for one file of a model. */
export type ModelFileSource = (file: ModelFile) => Promise<AsyncIterable<Uint8Array>>;

export const isModelPresent = (modelsDirectory: string, { name }: ModelManifest): boolean =>
  existsSync(join(modelsDirectory, name));

/** Reads an installed file. Rejects if its SHA-256 differs from the manifest's. */
export async function readVerifiedModelFile(
  modelsDirectory: string,
  { name }: ModelManifest,
  file: ModelFile,
): Promise<Buffer> {
  return verifyChecksum(await readFile(join(modelsDirectory, name, file.path)), file);
}

function verifyChecksum(bytes: Buffer, { path, sha256 }: ModelFile): Buffer {
  if (hash('sha256', bytes) === sha256) return bytes;
  throw new HeadroomError(
    'invalid_request',
    `${path} is corrupt or from another version: expected the checksum ${sha256}.`,
  );
}

export async function getModelState(
  modelsDirectory: string,
  model: ModelManifest,
): Promise<'installed' | 'damaged' | 'not installed'> {
  if (!isModelPresent(modelsDirectory, model)) return 'not installed';
  const readResults = await Promise.allSettled(
    Object.values(model.files).map((file) => readVerifiedModelFile(modelsDirectory, model, file)),
  );
  return readResults.every(({ status }) => status === 'fulfilled') ? 'installed' : 'damaged';
}

/** Verifies every checksum before writing anything, then installs the model with one atomic rename. */
export async function installModel(
  modelsDirectory: string,
  model: ModelManifest,
  source: ModelFileSource,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const contents = new Map<string, Buffer>();
  let receivedBytes = 0;
  for (const file of Object.values(model.files)) {
    const chunks: Uint8Array[] = [];
    const endOffset = receivedBytes + file.bytes;
    for await (const chunk of await source(file)) {
      chunks.push(chunk);
      receivedBytes += chunk.length;
      if (receivedBytes > endOffset) break;
      onProgress(receivedBytes);
    }
    contents.set(file.path, verifyChecksum(Buffer.concat(chunks), file));
  }

  await mkdir(modelsDirectory, { recursive: true, mode: 0o700 });
  const stagingDirectory = await mkdtemp(join(modelsDirectory, '.installing-'));
  try {
    for (const [path, bytes] of contents) {
      await mkdir(dirname(join(stagingDirectory, path)), { recursive: true });
      await writeFile(join(stagingDirectory, path), bytes);
    }
    await rm(join(modelsDirectory, model.name), { recursive: true, force: true });
    await rename(stagingDirectory, join(modelsDirectory, model.name));
  } finally {
    await rm(stagingDirectory, { recursive: true, force: true });
  }
}

/** Returns `false` if `model` is not installed. Removing the last model deletes `modelsDirectory`, which the service detects. */
export async function removeModel(modelsDirectory: string, model: ModelManifest): Promise<boolean> {
  if (!isModelPresent(modelsDirectory, model)) return false;
  await rm(join(modelsDirectory, model.name), { recursive: true });
  if ((await readdir(modelsDirectory)).length === 0) await rmdir(modelsDirectory);
  return true;
}
