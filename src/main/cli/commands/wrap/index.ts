import { type Command, Option } from 'commander';
import type { ConfigEditFlags } from '../../agent-config.ts';
import type { LaunchFlags } from './launch.ts';

export function registerWrapCommands(program: Command): void {
  program
    .command('wrap')
    .usage('[options] <agent> [-- args...]\n       headroom wrap -- <command> [args...]')
    .description("run an agent through Headroom, changing none of the agent's files")
    .argument('[agent...]', 'claude, codex, gemini, opencode, copilot, aider and others')
    .option('--lasting', "edit the agent's settings instead, so that every launch goes through Headroom")
    .addOption(new Option('--dry-run', 'show the persistent edits without applying them').implies({ lasting: true }))
    .addOption(
      new Option('--plugin', 'Claude Code only: compress results in a plugin, with no base URL').implies({
        mode: 'plugin',
      }),
    )
    .addOption(new Option('--hook', 'the same as --plugin').implies({ mode: 'plugin' }))
    .addOption(
      new Option('--proxy', 'use the proxy even where the plugin is the default')
        .implies({ mode: 'proxy' })
        .conflicts(['plugin', 'hook']),
    )
    .addOption(new Option('--serena', "add Serena's MCP server for this launch").conflicts(['lasting', 'dryRun']))
    .option('--statusline', "show Headroom's status line, unless the agent has one of yours (the default)")
    .option('--no-statusline', "leave the agent's status line as it is")
    .option('--json', 'with --lasting, print JSON')
    .showHelpAfterError("Put the agent's own options after --, as in: headroom wrap claude -- --continue")
    .action(
      async (operands: string[], flags: LaunchFlags & ConfigEditFlags & { lasting?: boolean }, command: Command) => {
        const [name, ...args] = operands;
        if (!name) return command.error('Name an agent, as in `headroom wrap claude`.');
        if (flags.json && !flags.lasting) command.error('--json requires --lasting.');
        // Commander drops `--`, and only its position distinguishes a command from an agent.
        const isCommand = process.argv.indexOf('--') === process.argv.length - operands.length - 1;
        if (!flags.lasting) return (await import('./launch.ts')).launchAgent(name, args, { ...flags, isCommand });
        if (args.length > 0) command.error('--lasting starts nothing, so it takes one agent and no arguments.');
        return (await import('./persistent.ts')).wrapAgent(name, flags);
      },
    );

  program
    .command('unwrap [agent]')
    .description("remove Headroom's keys from an agent's settings; the service need not be running")
    .addOption(new Option('--all', 'unwrap every agent, and remove the MCP server too').conflicts('dryRun'))
    .option('--dry-run', 'show the edits without applying them')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, flags: ConfigEditFlags & { all?: boolean }, command: Command) => {
      if (!name === !flags.all) command.error('Name one agent, or give --all.');
      const { unwrapAgent, unwrapAllAgents } = await import('./persistent.ts');
      await (name ? unwrapAgent(name, flags) : unwrapAllAgents(flags));
    });
}
