import { buildDashboardUrl } from '../client/index.ts';
import { resolveDataPaths } from '../platform/data-paths.ts';
import { startService } from '../service/index.ts';
import { SettingsFile } from '../settings/index.ts';
import { getSimulatedTime, startDemoProvider } from './mock-provider.ts';
import { HISTORY_MS, sendHistoricalTraffic, sendLiveTraffic } from './traffic.ts';
import { runWalkthrough } from './walkthrough.ts';

process.on('disconnect', () => process.exit());
// A downstream reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

const provider = await startDemoProvider();
const paths = resolveDataPaths();
const { url, tenantContext } = await startService(
  paths,
  new SettingsFile(paths, { port: 0, upstream: provider.url }),
  (notice) => console.error(`headroom: ${notice}`),
);
tenantContext.isDemo = true;
// A month of requests is sent in a few seconds, so each is recorded at its simulated time.
tenantContext.events.prependListener('forwarded', (exchange) => {
  exchange.at = getSimulatedTime(exchange.requestHeaders);
});

await runWalkthrough(url, provider, Date.now() - HISTORY_MS);
if (process.argv.includes('live')) {
  console.log('\nSending a month of synthetic traffic…');
  const address = buildDashboardUrl(paths, url);
  // The browser starts meanwhile, and its pages fill as the traffic passes.
  process.send?.(address);
  const agents = await sendHistoricalTraffic(url);
  console.log(
    `The dashboard is at ${address}\nTraffic continues until you press Ctrl-C, which also deletes the demo's data.`,
  );
  await sendLiveTraffic(url, agents);
}
console.log('\nTo see the dashboard with a month of such traffic: npm run demo -- --live');
process.stdout.write('', () => process.exit());
