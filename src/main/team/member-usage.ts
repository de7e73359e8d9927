import { getCurrentSpend } from '../../core/ledger/reports/savings.ts';
import { queryLedger } from '../ledger.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { SettingsFile } from '../settings/index.ts';
import { resolveTenantPaths } from './data-paths.ts';
import type { TeamMember } from './member-repository.ts';

interface MemberUsage extends Omit<TeamMember, 'tokenHash'> {
  revoked: boolean;
  /** For the budget's period, or for the current month if there is no budget. */
  spentUsd: number | null;
}

export async function getMemberUsage(paths: DataPaths, members: TeamMember[]): Promise<MemberUsage[]> {
  const { prices } = new SettingsFile(paths).current;
  const readSpentUsd = ({ name, budget }: Omit<TeamMember, 'tokenHash'>): Promise<number> =>
    queryLedger(resolveTenantPaths(paths, name), prices, (context) => getCurrentSpend(context, budget?.per ?? 'month'));
  const usages: MemberUsage[] = [];
  for (const { tokenHash, ...member } of members)
    usages.push({
      ...member,
      revoked: !tokenHash,
      spentUsd: member.role === 'tenant' ? await readSpentUsd(member) : null,
    });
  return usages;
}

export function formatMemberUsage(usages: MemberUsage[]): string {
  if (usages.length === 0) return 'The team has no members. Add one with: headroom team add NAME';
  const nameWidth = Math.max(...usages.map(({ name }) => name.length));
  const formatLine = ({ name, role, revoked, spentUsd, budget }: MemberUsage): string => {
    const limit = budget ? ` of $${budget.usd.toFixed(2)}` : '';
    const spent =
      spentUsd === null ? '' : `$${spentUsd.toFixed(2)}${limit} ${budget?.per === 'day' ? 'today' : 'this month'}`;
    return `${name.padEnd(nameWidth)}  ${(revoked ? 'revoked' : role).padEnd(7)}  ${spent}`.trimEnd();
  };
  return usages.map(formatLine).join('\n');
}
