import { createReadStream, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { DISPATCHER_OPTIONS } from '../dispatcher-options.ts';
import { getErrorMessage, HeadroomError } from '../errors.ts';
import type { ModelFileSource } from './installation.ts';
import type { ModelManifest } from './manifest.ts';

/** Reads from `directory`: a clone of the model's repository, or a flat directory of its files. */
export function createDirectorySource(directory: string): ModelFileSource {
  return async ({ path }) => {
    const filePath = [join(directory, path), join(directory, basename(path))].find(existsSync);
    if (!filePath) throw new HeadroomError('not_found', `${directory} has no ${path}.`);
    return createReadStream(filePath);
  };
}

/** Downloads from Hugging Face or the mirror at `endpoint`, through the environment's HTTP proxy. */
export function createHubSource(
  { repository, revision }: ModelManifest,
  endpoint = 'https://huggingface.co',
): ModelFileSource {
  return async ({ path }) => downloadFile(`${endpoint.replace(/\/$/, '')}/${repository}/resolve/${revision}/${path}`);
}

async function* downloadFile(url: string): AsyncIterable<Uint8Array> {
  const dispatcher = new EnvHttpProxyAgent(DISPATCHER_OPTIONS);
  try {
    const { ok, status, body } = await fetch(url, { dispatcher });
    if (!ok || !body) throw new Error(`status ${status}`);
    yield* body;
  } catch (error) {
    const reason = getErrorMessage((error as Error).cause ?? error);
    throw new HeadroomError(
      'service',
      `Could not download ${url}: ${reason}. With a copy on disk, use --from DIRECTORY.`,
    );
  } finally {
    await dispatcher.destroy();
  }
}
