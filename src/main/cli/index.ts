#!/usr/bin/env node
import { createRequire } from 'node:module';

/** The arguments that an agent's settings contain. Any others are parsed by commander. */
const STATUS_LINE_ARGUMENTS = /^statusline(?:\0--agent\0(?<agent>claude|copilot))?(?:\0--home\0(?<home>[^\0]+))?$/;

const statusLineFlags = STATUS_LINE_ARGUMENTS.exec(process.argv.slice(2).join('\0'))?.groups;
if (statusLineFlags) {
  // An agent runs this every few seconds. One CommonJS file loads in half the time of the same code as ES modules.
  const action: typeof import('./commands/statusline/action.ts') = createRequire(import.meta.url)('./status-line.cjs');
  await action.printStatusLine(statusLineFlags);
} else {
  const { enableBytecodeCache, restartWithServiceFlags } = await import('../platform/startup.ts');
  if (process.argv[2] === 'proxy') restartWithServiceFlags();
  enableBytecodeCache();
  const [{ createProgram }, { reportCliError }] = await Promise.all([import('./program.ts'), import('./output.ts')]);
  // Pass argv explicitly: the packaged CLI is Electron run as Node, where commander would detect the wrong argv layout.
  await createProgram().parseAsync(process.argv).catch(reportCliError);
}
