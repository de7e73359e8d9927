import { Command } from 'commander';
import { VERSION } from '../platform/build-info.ts';
import { registerAuditCommand } from './commands/audit/index.ts';
import { registerCompatCommands } from './commands/compat.ts';
import { registerCompletionCommand } from './commands/completion/index.ts';
import { registerCompressCommand } from './commands/compress.ts';
import { registerConfigCommand } from './commands/config/index.ts';
import { registerDashboardCommand } from './commands/dashboard.ts';
import { registerDoctorCommand } from './commands/doctor.ts';
import { registerEvalCommand } from './commands/eval.ts';
import { registerHookCommand } from './commands/hook.ts';
import { registerLearnCommand } from './commands/learn/index.ts';
import { registerMcpCommand } from './commands/mcp/index.ts';
import { registerMemoryCommand } from './commands/memory/index.ts';
import { registerModelsCommand } from './commands/models.ts';
import { registerOptimizeCommand } from './commands/optimize/index.ts';
import { registerProxyCommand } from './commands/proxy.ts';
import { registerQuotaCommand } from './commands/quota.ts';
import { registerRetrieveCommand } from './commands/retrieve.ts';
import { registerSavingsCommand } from './commands/savings/index.ts';
import { registerSkillCommand } from './commands/skill.ts';
import { registerStatusLineCommand } from './commands/statusline/index.ts';
import { registerStopCommand } from './commands/stop.ts';
import { registerTeamCommand } from './commands/team.ts';
import { registerTelemetryCommand } from './commands/telemetry.ts';
import { registerUninstallCommand } from './commands/uninstall/index.ts';
import { registerWrapCommands } from './commands/wrap/index.ts';
import { formatCommandExamples } from './examples.ts';

/** Commands by help heading. Each imports its dependencies only when it runs, to keep startup fast. */
const COMMAND_GROUPS = {
  Agents: [registerWrapCommands, registerMcpCommand, registerSkillCommand, registerHookCommand, registerDoctorCommand],
  Savings: [
    registerDashboardCommand,
    registerSavingsCommand,
    registerQuotaCommand,
    registerOptimizeCommand,
    registerStatusLineCommand,
    registerAuditCommand,
    registerEvalCommand,
  ],
  Compression: [registerCompressCommand, registerRetrieveCommand],
  Projects: [registerMemoryCommand, registerLearnCommand],
  Service: [registerProxyCommand, registerStopCommand, registerTeamCommand],
  Setup: [
    registerConfigCommand,
    registerModelsCommand,
    registerTelemetryCommand,
    registerCompletionCommand,
    registerUninstallCommand,
  ],
};

const USAGE_EXIT_CODE = 2;

export function createProgram(): Command {
  const program = new Command('headroom')
    .description(
      "Compresses an AI agent's tool results before the model reads them, and keeps every original retrievable.",
    )
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage.')
    .addHelpText('afterAll', ({ command }) => formatCommandExamples(command))
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_EXIT_CODE));
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const registerCommand of commands) registerCommand(program);
  }
  registerCompatCommands(program.helpCommand(true));
  return program;
}
