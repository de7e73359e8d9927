import { type Command, InvalidArgumentError } from 'commander';
import type { Level } from '../../../core/compress/types.ts';
import { HeadroomError } from '../../../core/errors.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { createLevelOption, parsePositiveInteger } from '../options.ts';
import { printResult } from '../output.ts';
import { withProgressBar } from '../progress.ts';
import { loadCliSettings } from '../settings.ts';

interface EvalFlags {
  model: string;
  baseUrl: URL;
  keyEnv?: string;
  limit: number;
  level?: Level;
  tools: boolean;
  json?: boolean;
}

/** Default API key variables. Any other host receives a key only if `--key-env` is given. */
const KEY_VARIABLE_BY_HOST: Record<string, string> = {
  'api.openai.com': 'OPENAI_API_KEY',
  'api.anthropic.com': 'ANTHROPIC_API_KEY',
  'generativelanguage.googleapis.com': 'GEMINI_API_KEY',
  'openrouter.ai': 'OPENROUTER_API_KEY',
};

export function registerEvalCommand(program: Command): void {
  program
    .command('eval')
    .description('ask a model the same questions uncompressed and compressed, and compare')
    .argument('[suites...]', 'arithmetic, facts, reading, tools, or your own JSONL and SQuAD files')
    .requiredOption('--model <name>', 'the model ID at the endpoint')
    .requiredOption('--base-url <url>', 'a Chat Completions endpoint', parseHttpUrl)
    .option('--key-env <variable>', 'the environment variable that contains the API key')
    .option('--limit <cases>', 'the maximum number of cases per suite', parsePositiveInteger, 50)
    .addOption(createLevelOption())
    .option('--no-tools', 'for a model that cannot call tools, and so cannot retrieve')
    .option('--json', 'print JSON, with the answers that differed')
    .action(runEvalCommand);
}

async function runEvalCommand(suiteNames: string[], flags: EvalFlags): Promise<void> {
  const [
    { runEvaluation, loadEvalSuites },
    { ChatModelClient },
    { formatEvalReport },
    { PriceTable },
    { getOnDemandLevel },
  ] = await Promise.all([
    import('../../eval/index.ts'),
    import('../../eval/chat-client.ts'),
    import('../../eval/format.ts'),
    import('../../../core/ledger/prices.ts'),
    import('../../settings/schema.ts'),
  ]);
  const { baseUrl, keyEnv, level, limit, tools } = flags;
  const apiKey = process.env[keyEnv ?? KEY_VARIABLE_BY_HOST[baseUrl.host] ?? ''];
  // The message omits `keyEnv`, because a user may have passed the key itself by mistake.
  if (keyEnv && !apiKey) throw new HeadroomError('invalid_request', 'The variable named by --key-env is not set.');
  const { current: settings } = await loadCliSettings(resolveDataPaths(), { level });
  const suites = loadEvalSuites(suiteNames, limit, tools);
  const model = new ChatModelClient(flags.model, baseUrl, apiKey);
  const setup = { model, tools, level: getOnDemandLevel(settings) };
  const evalReport = await withProgressBar('Evaluating', (reportProgress) =>
    runEvaluation(suites, setup, new PriceTable(settings.prices), reportProgress).finally(() => model.close()),
  );
  printResult(flags, evalReport, formatEvalReport);
}

function parseHttpUrl(text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InvalidArgumentError('Expected an http or https URL.');
}
