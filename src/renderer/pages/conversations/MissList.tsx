import { useState } from 'react';
import { formatCompactNumber, formatCost, formatCount, formatTimestamp } from '../../../core/util/format.ts';
import { formatMissCause } from '../../../core/util/labels.ts';
import type { CacheMiss, ConversationReport } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { Table, type TableColumn } from '../../components/Table.tsx';

type MissCost = Pick<CacheMiss, 'cause' | 'tokens' | 'usd'>;

const INITIAL_ROW_COUNT = 5;

const CAUSE_EXPLANATIONS: Record<CacheMiss['cause'], string> = {
  expired: 'The conversation was idle for longer than the provider keeps its cache.',
  model: 'Each model has its own cache.',
  tools: 'A tool was added, removed or edited, for example because an MCP server connected.',
  system: 'Everything after the changed text is billed again.',
  history: 'An earlier message was edited or removed, as in a rewind.',
  headroom: 'An earlier result went out differently than before. The cost is subtracted from the savings.',
  unknown: 'Headroom saw no change in the prompt. Providers sometimes drop a cache early.',
};

export const MISS_COST_COLUMNS: TableColumn<Omit<MissCost, 'cause'>>[] = [
  {
    title: 'Tokens billed again',
    width: 128,
    numeric: true,
    minor: true,
    renderCell: ({ tokens }) => formatCompactNumber(tokens),
  },
  { title: 'Extra cost', width: 92, getUsd: ({ usd }) => usd },
];

/** A cause with its explanation. The whole row links to `url`. */
export const MissCause = ({ cause, url }: { cause: CacheMiss['cause']; url: string }) => (
  <>
    <a className={cause === 'headroom' ? 'row-link bad' : 'row-link'} href={url}>
      {formatMissCause(cause)}
    </a>
    <p className="muted">{CAUSE_EXPLANATIONS[cause]}</p>
  </>
);

export function MissList({ report: { id, recentMisses, misses } }: { report: ConversationReport }) {
  const [showsAll, setShowsAll] = useState(false);
  const rows = showsAll ? recentMisses : recentMisses.slice(0, INITIAL_ROW_COUNT);
  return (
    <Card title="Cache misses" aside={`${formatCount(misses.count, 'miss', 'misses')}, ${formatCost(misses)} extra`}>
      <Table
        rows={rows}
        getKey={(miss) => miss.id}
        columns={[
          { title: 'Time', width: 112, renderCell: ({ at }) => formatTimestamp(at) },
          {
            title: 'Cause',
            wraps: true,
            renderCell: (miss) => (
              <MissCause cause={miss.cause} url={buildRouteUrl('conversations', id, { request: miss.id })} />
            ),
          },
          ...MISS_COST_COLUMNS,
        ]}
      />
      {rows.length < recentMisses.length && (
        <button type="button" className="more" onClick={() => setShowsAll(true)}>
          Show {recentMisses.length - rows.length} more
        </button>
      )}
    </Card>
  );
}
