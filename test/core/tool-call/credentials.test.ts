import { describe, expect, it } from 'vitest';
import { redactCredentials } from '../../../src/core/tool-call/credentials.ts';
import { classifyToolCall } from '../../../src/core/tool-call/index.ts';
import { formatCallLabel, redactStoredLabel } from '../../../src/core/tool-call/label.ts';

const SECRET = 'Zq7xKv2Lm9Rt4Wy8Bn3Cd6';

/** Each `§` is a secret. */
const COMMAND_TEMPLATES = [
  'curl -H "Authorization: Bearer §" http://127.0.0.1/logs',
  "curl -H 'authorization:Basic §' -H 'Accept: */*' shop.test",
  'curl -H "Proxy-Authorization: §" shop.test',
  'curl -H "X-Api-Key: §" -H "PRIVATE-TOKEN: §" shop.test',
  'curl -H "Cookie: §" shop.test',
  'curl -sSu ada:§ shop.test',
  'curl --user "ada:§" shop.test',
  'curl "https://shop.test/?page=2&access_token=§&sort=name" -u ada:§',
  'curl -d \'{"user":"ada","password":"§"}\' shop.test',
  'curl -d "{\\"clientSecret\\": \\"§\\"}" shop.test',
  'curl -X POST https://hooks.slack.com/services/§',
  'PGPASSWORD=§ psql -c "select 1"',
  'export AWS_SECRET_ACCESS_KEY="§"; aws s3 ls',
  'STRIPE_KEY=§ DB_PASS=§ MYSQL_PWD=§ npm start',
  "$env:GITHUB_TOKEN = '§'; gh pr list",
  'docker run --env=API_TOKEN=§ -u 1000:1000 shop',
  'ssh shop "DB_PASSWORD=§ ./migrate"',
  'java -Dspring.datasource.password=§ -jar shop.jar',
  'sqlcmd -S db -U sa -P §',
  'dotnet run "Server=db;Password=§;User Id=sa"',
  'psql postgres://ada:§@db:5432/shop',
  'redis-cli -u redis://:§@cache:6379',
  'git clone https://§@git.test/shop.git',
  'kubectl --token § get pods',
  'vault login --client-secret=§',
  'mysql -u root -p§ shop && mkdir -p out',
  'docker login -u ada -p § && mkdir -p out',
  'sshpass -p § ssh -p 22 shop',
  'redis-cli -a § ping',
  'aws configure set aws_secret_access_key §',
  'npm config set //registry.test/:_authToken §',
  'psql -c "ALTER USER ada PASSWORD \'§\'"',
  './deploy sk-§ ghp_§ AKIA§ xoxb-§ eyJ§',
];

const createLabel = (command) => formatCallLabel(classifyToolCall({ name: 'Bash', input: { command } }));

describe.each(COMMAND_TEMPLATES)('%s', (template) => {
  const command = template.replaceAll('§', SECRET);

  it('loses its secrets and nothing else, idempotently', () => {
    const expected = template.replaceAll('§', '***');
    expect([redactCredentials(command), redactCredentials(expected)]).toEqual([expected, expected]);
  });

  it('shows no part of a secret, wherever the label is truncated', () => {
    for (let padding = 0; padding < 80; padding += 8)
      expect(createLabel(`cd ${'x'.repeat(padding)}; ${command}`)).not.toContain(SECRET.slice(0, 2));
  });

  // A token in place of a URL's user name cannot be told from a host once its `@` is truncated.
  it.skipIf(template.includes('://§'))('is redacted in a stored label that was truncated inside a secret', () => {
    for (const { index } of command.matchAll(new RegExp(SECRET, 'g'))) {
      for (const keptChars of [2, 10])
        expect(redactStoredLabel(`\`${command.slice(0, index + keptChars)}…\``)).toMatch(/^`((?!Zq).)*`$/);
    }
  });
});

it.each([
  ["PGPASSWORD='two words' psql", "PGPASSWORD='***' psql"],
  ['TOKEN=a\\ b&c;d ./run', 'TOKEN=*** ./run'],
  ['TOKEN=$(echo hunter2) ./run', 'TOKEN=*** ./run'],
  ['psql postgres://ada:p@ss/w0rd@db/shop', 'psql postgres://ada:***@db/shop'],
  ['curl shop.test \\\n  -u ada:hunter2', 'curl shop.test \\\n  -u ada:***'],
  ['echo hunter2 | docker login --password-stdin', 'echo *** | docker login --password-stdin'],
])('redacts all of the value in %j', (command, expected) => expect(redactCredentials(command)).toBe(expected));

it.each([
  'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/users/@me',
  'PGPASSWORD="$DB_PASSWORD" psql -p 5432',
  'mysql -u root -p shop',
  'git log --author=ada --format=%an -- src/auth/token.ts',
  'git push -u origin main:main',
  'grep -rn "password:" src',
  'sort --key=2 sizes.txt',
  'llm --max-tokens 100 --token-file .token',
  'pytest tests/test_auth.py::test_token -k password',
  'sed -n 1,20p src/token.ts:12',
  'kubectl get secret shop -o yaml',
  'ssh://git@git.test:22/shop',
  'pip install task-runner-for-long-builds',
])('leaves %j unchanged', (command) => expect(redactCredentials(command)).toBe(command));

it('redacts a URL that a tool takes as its path', () => {
  const call = { name: 'Read', input: { file_path: `https://ada:${SECRET}@shop.test/a.ts` } };
  expect(formatCallLabel(classifyToolCall(call))).not.toContain(SECRET);
});
