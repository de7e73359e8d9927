import manifest from '../../../models/manifest.json' with { type: 'json' };
import { HeadroomError } from '../errors.ts';

export interface ModelFile {
  /** Relative to the repository, and to the model's directory. */
  path: string;
  bytes: number;
  sha256: string;
}

export interface ModelManifest {
  name: string;
  description: string;
  licence: string;
  /** The Hugging Face repository. */
  repository: string;
  revision: string;
  /** Longer input is truncated. */
  maxTokens: number;
  files: { weights: ModelFile; tokenizer: ModelFile };
}

export const MODEL_MANIFESTS: readonly ModelManifest[] = manifest;

/** Looks up a model by `name`, ignoring case. Defaults to the first model. */
export function getModelManifest(name?: string): ModelManifest {
  const model = MODEL_MANIFESTS.find(
    (candidate) => name === undefined || candidate.name.toLowerCase() === name.toLowerCase(),
  );
  if (model) return model;
  const names = MODEL_MANIFESTS.map((candidate) => candidate.name).join(', ');
  throw new HeadroomError('not_found', `Unknown model "${name}". Choose from: ${names}.`);
}

export const computeModelBytes = ({ files }: ModelManifest): number => files.weights.bytes + files.tokenizer.bytes;
