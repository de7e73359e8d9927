import { formatCompactNumber, formatCount, formatPercent, formatTimestamp } from '../../../core/util/format.ts';
import type { ConversationReport } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';
import { Chart, type ChartSeries } from '../../components/Chart.tsx';
import { Meter } from '../../components/Meter.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { Table } from '../../components/Table.tsx';

type RequestPoint = ConversationReport['series'][number];
type ContextSection = ConversationReport['context'][number];

const MAX_BAR_COUNT = 120;

const sumWrittenTokens = ({ usage }: RequestPoint): number => usage.cacheWrite + usage.cacheWriteLong;

/** The first four series sum to the prompt. Missed tokens were billed as cache writes, and beyond those as uncached input. */
const CONTEXT_SERIES: ChartSeries<RequestPoint>[] = [
  { name: 'Read from the cache', color: 'var(--accent-light)', getValue: ({ usage }) => usage.cacheRead },
  { name: 'Billed again after a cache miss', color: 'var(--warn-fill)', getValue: ({ missedTokens }) => missedTokens },
  {
    name: 'Written to the cache',
    color: 'var(--accent)',
    getValue: (point) => Math.max(0, sumWrittenTokens(point) - point.missedTokens),
  },
  {
    name: 'Not cached',
    color: 'var(--muted)',
    getValue: (point) => point.usage.input - Math.max(0, point.missedTokens - sumWrittenTokens(point)),
  },
  { name: 'Removed by Headroom', color: 'var(--removed)', getValue: ({ savedTokens }) => Math.max(0, savedTokens) },
];

const SECTION_LABELS: Record<ContextSection['type'], string> = {
  tools: 'Tool definitions',
  system: 'System prompt',
  unseen: 'System prompt and tool definitions',
  user: 'Your messages and instructions',
  assistant: 'The model’s replies',
  call: 'The model’s tool calls',
  result: 'Results of other tools',
};

/** Keeps one of every `groupSize` consecutive points: the one with the largest miss, or else the last. */
const downsamplePoints = (points: RequestPoint[], groupSize: number): RequestPoint[] =>
  [...Map.groupBy(points, (_, index) => Math.floor(index / groupSize)).values()].map((group) =>
    group.reduce((selected, point) => (point.missedTokens >= selected.missedTokens ? point : selected)),
  );

export function ContextChart({ report: { id, series } }: { report: ConversationReport }) {
  const groupSize = Math.ceil(series.length / MAX_BAR_COUNT);
  const points = downsamplePoints(series, groupSize);
  const title = 'Context tokens in each request';
  return (
    <Card
      title={title}
      aside={groupSize > 1 && `${points.length} of the latest ${formatCount(series.length, 'request')}`}
    >
      <Chart
        label={title}
        points={points}
        formatTime={formatTimestamp}
        series={CONTEXT_SERIES}
        format={formatCompactNumber}
        buildUrl={(point) => buildRouteUrl('conversations', id, { request: point.id })}
      />
    </Card>
  );
}

export function ContextContents({ report: { context, contextTokens } }: { report: ConversationReport }) {
  const getRatio = ({ tokens }: ContextSection): number => tokens / (contextTokens || 1);
  const formatSection = ({ type, tool }: ContextSection): string =>
    tool ? `Results of ${tool}` : SECTION_LABELS[type];
  return (
    <Card title="What fills the context" aside="Latest request, estimated">
      <Table
        rows={context}
        getKey={(_, index) => index}
        emptyText="This appears after the next successful request."
        columns={[
          {
            title: 'Part',
            renderCell: (section) => <span title={formatSection(section)}>{formatSection(section)}</span>,
          },
          {
            title: 'Share',
            width: 124,
            renderCell: (section) => (
              <span className="metered">
                {formatPercent(getRatio(section))}
                <Meter ratio={getRatio(section)} />
              </span>
            ),
          },
          { title: 'Tokens', width: 72, numeric: true, renderCell: ({ tokens }) => formatCompactNumber(tokens) },
        ]}
      />
    </Card>
  );
}
