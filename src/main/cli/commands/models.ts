import type { Command } from 'commander';
import { HeadroomError } from '../../../core/errors.ts';
import { getModelState, installModel, removeModel } from '../../../core/models/installation.ts';
import { computeModelBytes, getModelManifest, MODEL_MANIFESTS } from '../../../core/models/manifest.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { printNotice, printResult } from '../output.ts';
import { withProgressBar } from '../progress.ts';
import { loadCliSettings } from '../settings.ts';

interface ModelsFlags {
  from?: string;
  json?: boolean;
}

const RUNTIME_PACKAGES = ['onnxruntime-node', '@huggingface/tokenizers'];

export function registerModelsCommand(program: Command): void {
  const models = program.command('models').description('manage the optional embedding model that ranks sentences');

  models
    .command('list', { isDefault: true })
    .description('show the models, and check those that are installed')
    .option('--json', 'print JSON')
    .action(runListCommand);

  models
    .command('install [name]')
    .description('download a model from Hugging Face, or from the mirror that HF_ENDPOINT names')
    .option('--from <directory>', 'copy its files from a local directory instead')
    .option('--json', 'print JSON')
    .action(runInstallCommand);

  models
    .command('remove [name]')
    .description('delete a model; sentences are then ranked by keyword')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, flags: ModelsFlags) => {
      const model = getModelManifest(name);
      const removed = await removeModel(resolveDataPaths().models, model);
      printResult(flags, { name: model.name, removed }, () =>
        removed ? `Removed ${model.name}.` : `${model.name} is not installed.`,
      );
    });
}

async function runListCommand(flags: ModelsFlags): Promise<void> {
  const rows = await Promise.all(
    MODEL_MANIFESTS.map(async (model) => {
      const { name, licence, description } = model;
      return {
        name,
        state: await getModelState(resolveDataPaths().models, model),
        bytes: computeModelBytes(model),
        licence,
        description,
      };
    }),
  );
  const lines = rows.map((row) =>
    [row.name, row.state, formatMegabytes(row.bytes), row.licence, row.description].join('  '),
  );
  printResult(flags, rows, () => lines.join('\n'));
  if (rows.some(({ state }) => state === 'damaged')) printNotice('Repair it with `headroom models install`.');
  if (rows.some(({ state }) => state === 'installed')) await checkRuntime();
}

async function runInstallCommand(name: string | undefined, { from, json }: ModelsFlags): Promise<void> {
  const model = getModelManifest(name);
  const paths = resolveDataPaths();
  if ((await getModelState(paths.models, model)) !== 'installed') {
    if (!from && (await loadCliSettings(paths)).current.offline) {
      throw new HeadroomError('settings', 'Headroom is in offline mode. Install from a copy with --from DIRECTORY.');
    }
    const { createDirectorySource, createHubSource } = await import('../../../core/models/sources.ts');
    const source = from ? createDirectorySource(from) : createHubSource(model, process.env.HF_ENDPOINT || undefined);
    await withProgressBar(formatMegabytes(computeModelBytes(model)), (reportProgress) =>
      installModel(paths.models, model, source, (bytes) => reportProgress(bytes, computeModelBytes(model))),
    );
  }
  printResult(
    { json },
    { name: model.name, state: 'installed' },
    () => `${model.name} is installed, and its checksums match.`,
  );
  await checkRuntime();
}

async function checkRuntime(): Promise<void> {
  await Promise.all(RUNTIME_PACKAGES.map((name) => import(name))).catch(() =>
    printNotice(
      `The model stays unused until you install its runtime beside Headroom: npm install ${RUNTIME_PACKAGES.join(' ')}`,
    ),
  );
}

const formatMegabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
