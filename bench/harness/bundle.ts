import { pathToFileURL } from 'node:url';
import type * as Library from '../../src/core/index.ts';
import type { CompressFunction, CompressionJob, CompressionOutput } from '../../src/core/pipeline/types.ts';
import { unwrapTaskResult } from '../../src/core/util/task-result.ts';
import { resolveDistPath } from '../../src/main/platform/build-info.ts';

// Benchmarks measure the built bundle, because that is what users run.
const importBuiltFile = (file: string) => import(pathToFileURL(resolveDistPath(file)).href);

export const bundledLibrary: typeof Library = await importBuiltFile('core/index.js');

const { default: runWorkerTask } = await importBuiltFile('main/worker.js');

const runCompressionJob: CompressFunction = async (input) =>
  unwrapTaskResult(await runWorkerTask({ name: 'compressToolResult', input }));

export const compressWithBundle = (text: string, job: Partial<CompressionJob>): Promise<CompressionOutput> =>
  runCompressionJob({ text, query: '', level: 'balanced', retrievable: true, contextTokens: 0, ...job });
