import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Budget } from '../../../core/ledger/reports/savings.ts';
import { type DataPaths, resolveDataPaths } from '../../platform/data-paths.ts';
import type { MemberRepository } from '../../team/member-repository.ts';
import { printJson, printLine, printNotice, printResult } from '../output.ts';

interface TeamFlags {
  json?: boolean;
  monitor?: boolean;
  budget?: number;
  per: Budget['per'];
}

export function registerTeamCommand(program: Command): void {
  const team = program
    .command('team')
    .description("manage a gateway's tokens and budgets, in HEADROOM_STORE or else in the data directory");
  const addSubcommand = (usage: string, description: string): Command =>
    team.command(usage).description(description).option('--json', 'print JSON');
  const periodOption = new Option('--per <period>', "the budget's period").choices(['day', 'month']).default('month');

  addSubcommand('add <name>', 'add a tenant, and print its token')
    .option('--budget <usd>', 'the spending limit per period', parseUsd)
    .addOption(periodOption)
    .addOption(new Option('--monitor', "a token for every tenant's /metrics, and nothing else").conflicts('budget'))
    .action((name: string, flags: TeamFlags) =>
      withMemberRepository((repository) => addMember(repository, name.toLowerCase(), flags)),
    );

  addSubcommand('list', 'list the tenants, and what they have spent').action((flags: TeamFlags) =>
    withMemberRepository(async (repository, paths) => {
      const { getMemberUsage, formatMemberUsage } = await import('../../team/member-usage.ts');
      printResult(flags, await getMemberUsage(paths, await repository.list()), formatMemberUsage);
    }),
  );

  addSubcommand('revoke <name>', "revoke a token, and keep its tenant's data").action(
    async (name: string, flags: TeamFlags) => {
      await withMemberRepository((repository) => repository.revoke(name.toLowerCase()));
      printResult(
        flags,
        { name, revoked: true },
        () => `The token of ${name} is revoked. Running gateways apply this within two seconds.`,
      );
    },
  );

  addSubcommand('budget <name>', "set a tenant's budget")
    .argument('<usd>', 'dollars, or "none"', (text) => (text.toLowerCase() === 'none' ? 'none' : parseUsd(text)))
    .addOption(periodOption)
    .action(async (name: string, usd: number | 'none', { json, per }: TeamFlags) => {
      const budget = usd === 'none' ? null : { usd, per };
      await withMemberRepository((repository) => repository.setBudget(name.toLowerCase(), budget));
      printResult({ json }, { name, budget }, () =>
        budget ? `${name} may spend $${usd} a ${per}.` : `${name} has no budget.`,
      );
    });
}

async function addMember(
  repository: MemberRepository,
  name: string,
  { json, monitor, budget, per }: TeamFlags,
): Promise<void> {
  const token = await repository.add(name, monitor ? 'monitor' : 'tenant');
  if (budget !== undefined) await repository.setBudget(name, { usd: budget, per });
  if (json) return printJson({ name, token });
  printNotice(`The token of ${name} is shown only now.`);
  printLine(token);
}

function parseUsd(text: string): number {
  if (!/^\$?\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Expected dollars, such as 200 or 12.50.');
  return Number(text.replace('$', ''));
}

async function withMemberRepository(
  task: (repository: MemberRepository, paths: DataPaths) => Promise<void>,
): Promise<void> {
  const [{ MemberRepository }, { resolveGatewayPaths }] = await Promise.all([
    import('../../team/member-repository.ts'),
    import('../../team/data-paths.ts'),
  ]);
  const paths = resolveGatewayPaths(resolveDataPaths(), process.env);
  const repository = await MemberRepository.open(paths);
  await task(repository, paths).finally(() => repository.close());
}
