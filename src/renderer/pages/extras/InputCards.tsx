import { createUsdFormatter, formatCompactNumber, formatCost, formatInteger } from '../../../core/util/format.ts';
import type { CostItem, Settings } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';
import { DescriptionList } from '../../components/DescriptionList.tsx';
import { ChoiceSetting, SwitchSetting, TextSetting } from '../../components/Setting.tsx';
import type { ExtrasCardProps } from './OutputCard.tsx';

const ASIDE = 'Savings here are estimates, and count toward your total';

/** Shows `items` and their net total. Renders nothing while all counts are zero. */
function NetSavings({ items }: { items: Record<string, CostItem> }) {
  const costs = Object.values(items);
  if (costs.every(({ count }) => count === 0)) return null;
  const net = costs.reduce((a, b) => ({
    count: 0,
    tokens: a.tokens + b.tokens,
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
  }));
  const formatAmount = createUsdFormatter([net, ...costs].map(({ usd }) => usd));
  const formatItem = (item: CostItem): string => (item.usd === null ? formatCost(item) : formatAmount(item.usd));
  const entries = Object.fromEntries(Object.entries(items).map(([name, item]) => [name, formatItem(item)]));
  return (
    <div className="item">
      <DescriptionList entries={{ 'Net saved': <strong>{formatItem(net)}</strong>, ...entries }} />
    </div>
  );
}

export function ToolDeferralCard({ settings: { toolDeferral }, extras }: ExtrasCardProps) {
  const hasUnrealizedSavings = !toolDeferral && extras && (extras.deferrable.usd ?? extras.deferrable.tokens) > 0;
  return (
    <Card title="Tool definitions" aside={ASIDE}>
      <SwitchSetting
        name="toolDeferral"
        label="Tool deferral"
        help={
          <>
            Every request carries the definition of every tool. This leaves out rarely used ones until the model
            searches for them. For new OpenCode conversations with Claude.{' '}
            {hasUnrealizedSavings && (
              <strong>It would have saved about {formatCost(extras.deferrable)} in this period.</strong>
            )}
          </>
        }
        value={toolDeferral}
      />
      {extras && (
        <NetSavings
          items={{
            [`Definitions not sent (${formatCompactNumber(extras.deferred.tokens)} tokens)`]: extras.deferred,
            [`Tool searches (${formatInteger(extras.searches.count)})`]: extras.searches,
          }}
        />
      )}
    </Card>
  );
}

const PRUNING_MODES: Record<Settings['historyPruning'], [label: string, help: string]> = {
  off: ['Off', 'Once the cache has expired, old tool results can be cleared, so that less is sent again.'],
  'preserve-reasoning': [
    'Keep reasoning',
    'Once the cache has expired, clears tool results older than the last 10 requests, which the model can still retrieve. Only where it keeps its earlier reasoning, as on Claude.',
  ],
  always: [
    'Always',
    'Once the cache has expired, clears tool results older than the last 10 requests, which the model can still retrieve. Also on Codex, which then loses its earlier reasoning.',
  ],
};

export const IdleCacheCard = ({ settings, extras }: ExtrasCardProps) => (
  <Card title="Idle conversations" aside={ASIDE}>
    <p className="card-body muted">
      A provider caches a conversation for a limited time. After a longer break, you pay for its whole history again.
    </p>
    <SwitchSetting
      name="keepWarm"
      label="Keep warm"
      help="Refreshes the cache just before it expires, while that is likely to save money. Anthropic API keys only. Each refresh is billed to your key, which is never written to disk."
      value={settings.keepWarm}
    />
    <TextSetting
      short
      name="keepWarmPings"
      label="Maximum refreshes per break"
      value={String(settings.keepWarmPings)}
    />
    <TextSetting
      short
      name="keepWarmDailyUsd"
      label="Daily budget for refreshes"
      value={`$${settings.keepWarmDailyUsd.toFixed(2)}`}
    />
    <ChoiceSetting
      name="historyPruning"
      label="History pruning"
      choices={PRUNING_MODES}
      value={settings.historyPruning}
    />
    {extras && (
      <NetSavings
        items={{
          [`Expiries avoided (${formatInteger(extras.keptWarm.count)})`]: extras.keptWarm,
          [`Refreshes (${formatInteger(extras.pings.count)})`]: extras.pings,
          [`Pruned requests (${formatInteger(extras.pruned.count)})`]: extras.pruned,
        }}
      />
    )}
  </Card>
);
