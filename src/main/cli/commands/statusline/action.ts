// Agents run this every few seconds, so it imports as little as possible, and it never fails or starts the service.
import { toObject, tryParseJson } from '../../../../core/util/json.ts';
import { createServiceQuery } from '../../../client/query.ts';
import { resolveDataPathsFromDirectory } from '../../../platform/data-paths.ts';
import { createTextStyler } from '../../../reports/color.ts';
import { formatStatusLine } from '../../../reports/status-line.ts';
import { fetchStatusLineReport, type StatusLineAgent } from './report.ts';

const SERVICE_TIMEOUT_MS = 1000;

export interface StatusLineFlags {
  agent?: StatusLineAgent;
  home?: string;
  json?: boolean;
}

export async function printStatusLine({ agent, home, json }: StatusLineFlags): Promise<void> {
  // An agent reads the line through a pipe, and draws it in its terminal.
  const style = createTextStyler(agent !== undefined || process.stdout.isTTY);
  // `console.log` ignores a pipe that the agent has closed, and `output.ts` would double the size of this bundle.
  const printResult = (value: object, line: string): void => console.log(json ? JSON.stringify(value, null, 2) : line);
  const printUnavailable = (state: string): void => printResult({ state }, style('dim', `Headroom is ${state}`));
  try {
    const input = agent && !process.stdin.isTTY ? (await process.stdin.setEncoding('utf8').toArray()).join('') : '';
    const query = await createServiceQuery(
      resolveDataPathsFromDirectory(home),
      AbortSignal.timeout(SERVICE_TIMEOUT_MS),
    );
    if (!query) return printUnavailable('not running');
    const report = await fetchStatusLineReport(query, agent, toObject(tryParseJson(input)));
    printResult(report, formatStatusLine(report, style));
  } catch {
    printUnavailable('not responding');
  }
}
