import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { queryOriginal } from '../../core/retrieve/index.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { withStore } from '../platform/databases.ts';
import { readEnvironmentOverrides, SettingsFile } from '../settings/index.ts';
import { isMemoryEnabled, registerMemoryTools } from './memory-tools.ts';
import { createMcpServer } from './server.ts';

export function serveMcpOverStdio(paths: DataPaths, projectDirectory: string): void {
  serveStdio(() => {
    const server = createMcpServer({
      withStore: (task) => withStore(paths, task),
      queryOriginal,
      async compress(text, query) {
        const { compressWithLocalStore } = await import('../local-compression.ts');
        const { current: settings } = new SettingsFile(paths, readEnvironmentOverrides(process.env));
        return compressWithLocalStore(paths, settings, text, { query });
      },
      async getSavings(period) {
        const { readSavingsReport } = await import('../ledger.ts');
        return readSavingsReport(paths, new SettingsFile(paths).current.prices, period);
      },
    });
    if (isMemoryEnabled(paths)) registerMemoryTools(server, paths, projectDirectory);
    return server;
  });
}
