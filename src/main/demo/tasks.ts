import { HOUR_MS, MINUTE_MS } from '../../core/util/time.ts';
import type { MOCK_WIRE_FORMATS } from './mock-wire-formats.ts';
import {
  generateOrdersCall,
  generateSearchCall,
  generateServiceLogCall,
  generateStockQueryCall,
  generateTestRunCall,
  type SampleGenerator,
} from './samples.ts';

export interface DemoTask {
  agent: keyof typeof MOCK_WIRE_FORMATS;
  model: string;
  project: string;
  cacheTtlMs: number;
  prompt: string;
  /** Generates the call with which the agent starts, and to which it often returns. */
  generateMainCall: SampleGenerator;
}

const STOREFRONT = { agent: 'claude', model: 'claude-opus-5-6', project: 'storefront', cacheTtlMs: HOUR_MS } as const;
const BILLING = { agent: 'codex', model: 'gpt-6.2-sol', project: 'billing-api', cacheTtlMs: 30 * MINUTE_MS } as const;
const WAREHOUSE = {
  agent: 'claude',
  model: 'claude-sonnet-4-6',
  project: 'warehouse',
  cacheTtlMs: 5 * MINUTE_MS,
} as const;

// biome-ignore format: one task per line
const TASKS = [
  [STOREFRONT, generateServiceLogCall, 'Why are payments failing?'],
  [BILLING, generateTestRunCall, 'test_rounding fails since the currency change. Make it pass without loosening it.'],
  [WAREHOUSE, generateStockQueryCall, 'One SKU has negative stock. Find out how that can happen.'],
  [STOREFRONT, generateSearchCall, 'Rename validate to assertValid in every feature service'],
  [BILLING, generateOrdersCall, 'Which of yesterday’s orders were declined, and do they have anything in common?'],
  [WAREHOUSE, generateServiceLogCall, 'Reservations time out every morning. Check the logs and propose a fix.'],
  [STOREFRONT, generateTestRunCall, 'Add gift cards to the checkout, with tests'],
  [BILLING, generateSearchCall, 'List every place that prices an invoice, then move the tax logic into one module'],
  [WAREHOUSE, generateTestRunCall, 'CI is red on main. Fix it.'],
  [STOREFRONT, generateOrdersCall, 'An order shows a total of €18,400. Is that real or a bug?'],
  [BILLING, generateServiceLogCall, 'Retry gateway timeouts with backoff, but never charge a card twice'],
  [WAREHOUSE, generateStockQueryCall, 'Write a migration that splits stock by warehouse'],
  [STOREFRONT, generateSearchCall, 'Review my branch before I open the pull request'],
  [BILLING, generateTestRunCall, 'Upgrade pytest and fix whatever breaks'],
  [WAREHOUSE, generateSearchCall, 'Explain how a refund releases reserved stock'],
  [STOREFRONT, generateServiceLogCall, 'The connection pool fills up after each deploy. Find the leak.'],
  [BILLING, generateOrdersCall, 'Add cursor pagination to GET /api/orders'],
  [WAREHOUSE, generateStockQueryCall, 'Why is the nightly stock report so slow?'],
  [STOREFRONT, generateTestRunCall, 'A coupon can be applied twice. Reproduce it in a test, then fix it.'],
  [BILLING, generateSearchCall, 'Remove the legacy archive endpoints and their dead code'],
  [WAREHOUSE, generateOrdersCall, 'Orders from Perth ship from the wrong warehouse'],
] as const;

let taskCount = 0;

/** Cycles through the tasks, and with them through the projects. */
export function takeNextTask(): DemoTask {
  const [workspace, generateMainCall, prompt] = TASKS[taskCount++ % TASKS.length] ?? TASKS[0];
  return { ...workspace, prompt, generateMainCall };
}
