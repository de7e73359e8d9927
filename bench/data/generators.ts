import { capitalizeWord, type SampleRandom } from './random.ts';

export const generateOrder = (random: SampleRandom, index: number) => ({
  id: `ord_${100_000 + index}`,
  placed_at: random.nextTimestamp(60_000),
  customer: `${random.pickPerson()}.${random.nextInt(9000)}@example.com`,
  status: index % 499 === 97 ? 'failed' : random.pickItem(['paid', 'paid', 'shipped', 'delivered']),
  region: random.pickItem(['eu-west', 'us-east', 'ap-south']),
  items: 1 + random.nextInt(6),
  total: (500 + random.nextInt(20_000)) / 100,
});

export const generatePod = (random: SampleRandom) => ({
  metadata: {
    name: `${random.pickArea()}-${random.generateHex(9)}-${random.generateHex(5)}`,
    uid: random.generateHex(32),
    labels: { app: random.pickArea(), team: random.pickPerson() },
  },
  spec: {
    nodeName: `node-${random.nextInt(40)}`,
    containers: Array.from({ length: 1 + random.nextInt(2) }, () => ({
      image: `registry.example.com/${random.pickArea()}:1.${random.nextInt(30)}`,
      env: [{ name: 'WORKERS', value: String(random.nextInt(16)) }],
      resources: { limits: { cpu: '500m', memory: `${256 << random.nextInt(3)}Mi` } },
    })),
  },
  status: {
    phase: random.nextInt(200) ? 'Running' : 'Failed',
    restarts: random.nextInt(3),
    startTime: random.nextTimestamp(600_000),
  },
});

export const generateLogEvent = (random: SampleRandom): [level: string, message: string] =>
  random.pickItem<() => [string, string]>([
    () => ['INFO', `GET /api/${random.pickNoun()}s/${random.nextInt(90_000)} 200 in ${8 + random.nextInt(90)}ms`],
    () => ['INFO', `POST /api/${random.pickNoun()}s 201 in ${20 + random.nextInt(120)}ms user=${random.pickPerson()}`],
    () => [
      'INFO',
      `job ${random.generateHex(8)} finished: ${random.pickVerb()} ${1 + random.nextInt(400)} ${random.pickNoun()}s`,
    ],
    () => [
      'DEBUG',
      `cache ${random.pickItem(['hit', 'hit', 'miss'])} for ${random.pickNoun()}:${random.nextInt(90_000)}`,
    ],
    () => ['DEBUG', `pool stats: active=${random.nextInt(12)} idle=${random.nextInt(8)} waiting=0`],
    () => [
      'INFO',
      `published ${random.pickNoun()}.updated to partition ${random.nextInt(12)} offset ${random.nextInt(9_000_000)}`,
    ],
  ])();

export function generateLogLine(random: SampleRandom, [level, message] = generateLogEvent(random)): string {
  return `${random.nextTimestamp()} ${level.padEnd(5)} [${random.pickArea()}] ${message}`;
}

export const generateStatement = (random: SampleRandom): string =>
  random.pickItem([
    () =>
      `const ${random.pickNoun()} = await ${random.generateName()}(${random.pickNoun()}Id, { limit: ${random.nextInt(500)} });`,
    () => `if (!${random.pickNoun()}.${random.pickNoun()}) return ${random.generateName()}(${random.pickNoun()});`,
    () =>
      `${random.pickArea()}.${random.generateName()}(${random.pickNoun()}s.filter(({ id }) => id !== ${random.pickNoun()}Id));`,
    () => `// ${random.generateSentence()}`,
  ])();

export const generateSourceFunction = (random: SampleRandom, index: number): string =>
  [
    `export async function ${random.generateName()}${index}(id: string): Promise<${capitalizeWord(random.pickNoun())}> {`,
    ...Array.from({ length: 3 + random.nextInt(9) }, () => `  ${generateStatement(random)}`),
    '}\n',
  ].join('\n');

export function generateFileDiff(random: SampleRandom, index: number): string {
  const path = `packages/p${index}/${random.generatePath()}`;
  const generateLines = (sign: string, length: number) =>
    Array.from({ length }, () => `${sign}  ${generateStatement(random)}`);
  const hunks = [20, 90, 240].flatMap((start) => [
    `@@ -${start},7 +${start},8 @@ export function ${random.generateName()}() {`,
    ...[generateLines(' ', 3), generateLines('-', 1), generateLines('+', 2), generateLines(' ', 3)].flat(),
  ]);
  const header = [`diff --git a/${path} b/${path}`, `index ${random.generateHex(7)}..${random.generateHex(7)} 100644`];
  return [...header, `--- a/${path}`, `+++ b/${path}`, ...hunks].join('\n');
}
