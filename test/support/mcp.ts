import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../src/main/platform/build-info.ts';

export const getMcpServerArgs = (home) => [CLI_SCRIPT_PATH, 'mcp', 'serve', '--home', home.directory];

/** A client of the built MCP server, closed when the test ends. */
export async function connectMcpClient(home, { name = 'test', cwd } = {}) {
  const client = new Client({ name, version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: getMcpServerArgs(home), cwd }));
  onTestFinished(() => client.close());
  return client;
}

/** Calls a tool and returns the text of its result. */
export const callMcpTool = async (client, name, toolArguments, _meta) =>
  (await client.callTool({ name, arguments: toolArguments, _meta })).content[0].text;
