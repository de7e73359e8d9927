/** A synthetic tool call with its result. */
export interface SampleToolCall {
  name: string;
  input: object;
  result: string;
}

export type SampleGenerator = (timestamp: number) => SampleToolCall;

let randomState = 20_270_101;

/** Returns a deterministic pseudorandom integer in [0, `limit`). */
export function getRandomInt(limit: number): number {
  randomState = (randomState * 48_271) % 2_147_483_647;
  return randomState % limit;
}

export const pickRandomItem = <Item>(items: readonly Item[]): Item => items[getRandomInt(items.length)] as Item;
const generateList = <Item>(length: number, createItem: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => createItem(index));
const createShellCall = (command: string, lines: string[]): SampleToolCall => ({
  name: 'Bash',
  input: { command },
  result: lines.join('\n'),
});

const AREAS = ['cart', 'checkout', 'invoice', 'refund', 'shipping', 'stock', 'coupon', 'account'];
const VERBS = ['load', 'validate', 'price', 'reserve', 'archive', 'publish'];
const CITIES = ['Lisbon', 'Osaka', 'Nairobi', 'Quito', 'Tallinn', 'Perth'];

export function generateServiceLogCall(timestamp: number): SampleToolCall {
  const formatTime = (second: number): string => new Date(timestamp - 900_000 + second * 1000).toISOString();
  const length = 300 + getRandomInt(300);
  const lines = generateList(
    length,
    (n) => `${formatTime(n)} INFO  GET /api/orders/${7000 + n} 200 in ${18 + getRandomInt(40)}ms`,
  );
  const failureIndex = 150 + getRandomInt(100);
  lines.splice(
    failureIndex,
    0,
    `${formatTime(failureIndex)} WARN  connection pool is at 20 of 20`,
    `${formatTime(failureIndex)} ERROR payment ${7000 + failureIndex} failed: gateway timed out after 30s`,
    '    at Gateway.charge (src/payments/gateway.ts:88:13)',
    '    at async placeOrder (src/checkout/order.ts:41:5)',
  );
  return createShellCall(`kubectl logs deploy/${pickRandomItem(AREAS)}`, lines);
}

export function generateOrdersCall(): SampleToolCall {
  const firstId = 1000 * (1 + getRandomInt(90));
  const records = generateList(240 + getRandomInt(120), (n) => ({
    id: `ord_${firstId + n}`,
    status: n % 67 === 41 ? 'failed' : 'paid',
    city: pickRandomItem(CITIES),
    items: 1 + getRandomInt(5),
    total: n === 57 ? 18_400 : (2000 + getRandomInt(9000)) / 100,
    currency: 'EUR',
    error: n % 67 === 41 ? 'card_declined' : null,
  }));
  return createShellCall(`curl -s localhost:3000/api/orders?after=${firstId}`, [JSON.stringify(records, null, 2)]);
}

export function generateTestRunCall(): SampleToolCall {
  const area = pickRandomItem(AREAS);
  const passed = generateList(
    60 + getRandomInt(90),
    (n) => `tests/${area}/test_${pickRandomItem(VERBS)}.py::test_case_${n} PASSED`,
  );
  return createShellCall(`pytest -v tests/${area}`, [
    '=================== test session starts ===================',
    `collected ${passed.length + 1} items\n`,
    ...passed,
    `tests/${area}/test_total.py::test_rounding FAILED\n`,
    '======================== FAILURES =========================',
    '______________________ test_rounding ______________________',
    '>       assert total([0.1, 0.2]) == 0.3',
    'E       assert 0.30000000000000004 == 0.3\n',
    `tests/${area}/test_total.py:14: AssertionError`,
    `============== 1 failed, ${passed.length} passed in 4.${getRandomInt(99)}s ==============`,
  ]);
}

export function generateSearchCall(): SampleToolCall {
  const verb = pickRandomItem(VERBS);
  const hits = AREAS.flatMap((area) =>
    generateList(
      3 + getRandomInt(9),
      (n) =>
        `src/features/${area}/service.ts:${12 + n * 17 + getRandomInt(9)}:  await ${verb}(${pickRandomItem(AREAS)}, ${area}Id);`,
    ),
  );
  return createShellCall(`grep -rn ${verb} src`, hits);
}

function generateFileReadCall(): SampleToolCall {
  const area = pickRandomItem(AREAS);
  const source = generateList(12 + getRandomInt(20), (n) => [
    `export async function ${pickRandomItem(VERBS)}Step${n}(id: string) {`,
    `  const ${area} = await db.${area}.find(id, { limit: ${getRandomInt(500)} });`,
    `  if (!${area}) return undefined;`,
    `  return ${pickRandomItem(VERBS)}(${area}, '${pickRandomItem(CITIES)}');`,
    '}',
    '',
  ]);
  const result = source
    .flat()
    .map((line, index) => `${index + 1}\t${line}`)
    .join('\n');
  return { name: 'Read', input: { file_path: `/work/src/${area}/${pickRandomItem(VERBS)}.ts` }, result };
}

export function generateStockQueryCall(): SampleToolCall {
  const rows = generateList(
    300 + getRandomInt(300),
    (n) => `SKU-${4000 + n},${pickRandomItem(CITIES)},${n === 90 ? -12 : 40 + getRandomInt(60)},${getRandomInt(9)}`,
  );
  return createShellCall(`psql --csv -c 'select * from stock_${getRandomInt(12) + 1}'`, [
    'sku,warehouse,on_hand,reserved',
    ...rows,
  ]);
}

const generateGitStatusCall = (): SampleToolCall =>
  createShellCall('git status --short', [` M src/${pickRandomItem(AREAS)}/${pickRandomItem(VERBS)}.ts`]);

function generateEditCall(): SampleToolCall {
  const [verb, path] = [pickRandomItem(VERBS), `/work/src/${pickRandomItem(AREAS)}/service.ts`];
  const input = {
    file_path: path,
    old_string: `await ${verb}(order);`,
    new_string: `await withRetry(() => ${verb}(order));`,
  };
  return { name: 'Edit', input, result: `The file ${path} has been updated.` };
}

const LARGE_GENERATORS = [
  generateServiceLogCall,
  generateOrdersCall,
  generateTestRunCall,
  generateSearchCall,
  generateStockQueryCall,
];
const ROUTINE_GENERATORS = [
  generateFileReadCall,
  generateFileReadCall,
  generateFileReadCall,
  generateEditCall,
  generateEditCall,
  generateGitStatusCall,
];

export const generateRoutineCall: SampleGenerator = () => pickRandomItem(ROUTINE_GENERATORS)();

/** Weighted like real traffic, in which most results are file reads or small. */
export const generateRandomCall: SampleGenerator = (timestamp) =>
  pickRandomItem<SampleGenerator>([...LARGE_GENERATORS, ...ROUTINE_GENERATORS])(timestamp);
