import { resolveResourcePath } from '../platform/build-info.ts';
import { readEvalCases } from './case-files.ts';
import { CITIES, generateInstances, generateJobLog, generateOrders, SeededRandom } from './synthetic-data.ts';
import type { EvalCase } from './types.ts';

const CASES_PER_SUITE = 20;

/** Generates one case. Some ask for an outlier, and some for an ordinary record that compression may omit. */
type CaseGenerator = (random: SeededRandom) => EvalCase;

const createRecordsContext = (name: string, records: object[]) => ({
  call: { name, input: {} },
  context: JSON.stringify(records),
});
const createLogContext = (context: string) => ({ call: { name: 'get_logs', input: {} }, context });

const ARITHMETIC_GENERATORS: CaseGenerator[] = [
  (random) => {
    const orders = generateOrders(random);
    const { order, quantity, price } = random.pick(orders);
    const question = `What is quantity times price for order ${order}?`;
    return { ...createRecordsContext('list_orders', orders), question, expected: [quantity * price] };
  },
  (random) => {
    const [orders, city] = [generateOrders(random), random.pick(CITIES)];
    const total = orders.reduce((sum, order) => sum + (order.city === city ? order.quantity : 0), 0);
    const question = `What is the total quantity of the orders for ${city}?`;
    return { ...createRecordsContext('list_orders', orders), question, expected: [total] };
  },
];

const FACT_GENERATORS: CaseGenerator[] = [
  (random) => {
    const { text, failed } = generateJobLog(random);
    return { ...createLogContext(text), question: 'Which job failed?', expected: [String(failed.id)] };
  },
  (random) => {
    const { text, failed, cause } = generateJobLog(random);
    return { ...createLogContext(text), question: `Why did job ${failed.id} fail?`, expected: [cause] };
  },
  (random) => {
    const { text, finished } = generateJobLog(random);
    const { id, ms } = random.pick(finished);
    return { ...createLogContext(text), question: `How many ms did job ${id} take?`, expected: [String(ms)] };
  },
  (random) => {
    const orders = generateOrders(random, 60);
    const { order, customer } = random.pick(orders);
    const question = `Who is the customer of order ${order}?`;
    return { ...createRecordsContext('list_orders', orders), question, expected: [customer] };
  },
];

const INSTANCE_TOOLS = ['restart', 'stop'].map((verb) => ({
  name: `${verb}_instance`,
  description: `${verb}s one instance`,
  parameters: {
    type: 'object',
    properties: { id: { type: 'string' }, zone: { type: 'string' } },
    required: ['id', 'zone'],
  },
}));

/** `prepareTarget` makes one instance identifiable, and returns the question that refers to it. */
const createToolCallGenerator =
  (name: string, prepareTarget: (instance: ReturnType<typeof generateInstances>[number]) => string): CaseGenerator =>
  (random) => {
    const instances = generateInstances(random);
    const target = random.pick(instances);
    const question = prepareTarget(target);
    const expected = { name, arguments: { id: target.id, zone: target.zone } };
    return { ...createRecordsContext('list_instances', instances), question, expected, tools: INSTANCE_TOOLS };
  };

const TOOL_CALL_GENERATORS: CaseGenerator[] = [
  createToolCallGenerator('restart_instance', (target) => {
    target.state = 'crashed';
    return 'Restart the instance that is not running.';
  }),
  createToolCallGenerator('stop_instance', ({ port }) => `Stop the instance that listens on port ${port}.`),
  createToolCallGenerator('restart_instance', (target) => {
    target.memory_mb *= 8;
    return 'Restart the instance that uses the most memory.';
  }),
];

function generateCases(generators: readonly CaseGenerator[]): EvalCase[] {
  const random = new SeededRandom(1);
  return Array.from({ length: CASES_PER_SUITE }, (_, index) =>
    (generators[index % generators.length] as CaseGenerator)(random),
  );
}

export const BUILT_IN_SUITES: Record<string, () => EvalCase[]> = {
  arithmetic: () => generateCases(ARITHMETIC_GENERATORS),
  facts: () => generateCases(FACT_GENERATORS),
  reading: () => readEvalCases(resolveResourcePath('eval/reading.json')),
  tools: () => generateCases(TOOL_CALL_GENERATORS),
};
