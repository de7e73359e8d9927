import type { Command } from 'commander';
import { resolveDataPathsFromDirectory } from '../../../platform/data-paths.ts';
import type { ConfigEditFlags } from '../../agent-config.ts';

export function registerMcpCommand(program: Command): void {
  const mcp = program.command('mcp').description('the MCP server, through which an agent retrieves originals');
  mcp
    .command('serve')
    .description('serve over standard input and output')
    .option('--home <directory>', 'the data directory, for hosts that do not pass environment variables')
    .option('--project <directory>', 'the project whose memory to serve, for hosts that start it elsewhere')
    .action(async ({ home: dataDirectory, project = '.' }: { home?: string; project?: string }) => {
      const paths = resolveDataPathsFromDirectory(dataDirectory);
      const [{ serveMcpOverStdio }] = await Promise.all([
        import('../../../mcp/index.ts'),
        import('./register-process.ts').then(({ registerAgentProcess }) => registerAgentProcess(paths)),
      ]);
      serveMcpOverStdio(paths, project);
    });

  const addEditCommand = (name: string, description: string): Command =>
    mcp
      .command(`${name} [agents...]`)
      .description(description)
      .option('--dry-run', 'show the edits without applying them')
      .option('--json', 'print JSON');

  addEditCommand('install', "add the server to these agents' settings (default: every installed agent)").action(
    async (names: string[], flags: ConfigEditFlags) => (await import('./install.ts')).installMcpServer(names, flags),
  );
  addEditCommand('uninstall', "remove the server from these agents' settings (default: all)").action(
    async (names: string[], flags: ConfigEditFlags) => (await import('./install.ts')).uninstallMcpServer(names, flags),
  );

  mcp
    .command('status')
    .description('show which agents have the server installed')
    .option('--json', 'print JSON')
    .action(async (flags: ConfigEditFlags) => (await import('./install.ts')).printMcpStatus(flags));
}
