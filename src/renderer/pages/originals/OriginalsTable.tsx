import { formatCompactNumber, formatPercent, formatTimestamp, UNKNOWN_VALUE } from '../../../core/util/format.ts';
import { formatCallLabel, formatContentKind } from '../../../core/util/labels.ts';
import type { CatalogEntry } from '../../../main/api/index.ts';
import { Meter } from '../../components/Meter.tsx';
import { buildRouteUrl, useRoute } from '../../components/navigation.ts';
import { Table } from '../../components/Table.tsx';

export function OriginalsTable({ entries }: { entries: CatalogEntry[] }) {
  const { parameters } = useRoute();
  if (entries.length === 0) return null;
  const renderLink = ({ hash, label, excerpt }: CatalogEntry) => (
    <>
      <a className="row-link" href={buildRouteUrl('originals', hash, { ...parameters, find: excerpt?.match })}>
        <code>{formatCallLabel(label)}</code>
      </a>
      {excerpt && (
        <code className="excerpt muted">
          {excerpt.lead}
          <mark>{excerpt.match}</mark>
          {excerpt.trail}
        </code>
      )}
    </>
  );
  return (
    <Table
      rows={entries}
      getKey={({ hash }) => hash}
      columns={[
        { title: 'Command or tool', renderCell: renderLink },
        {
          title: 'Content',
          width: 128,
          minor: true,
          renderCell: ({ kind }) => (kind ? formatContentKind(kind) : UNKNOWN_VALUE),
        },
        {
          title: 'Characters',
          width: 92,
          numeric: true,
          minor: true,
          renderCell: ({ chars }) => formatCompactNumber(chars),
        },
        { title: 'Size reduction', width: 148, renderCell: renderReduction },
        {
          title: 'Stored',
          width: 116,
          numeric: true,
          minor: true,
          renderCell: ({ createdAt }) => formatTimestamp(createdAt),
        },
      ]}
    />
  );
}

function renderReduction({ chars, sentChars }: CatalogEntry) {
  if (sentChars === null) return UNKNOWN_VALUE;
  // Rounded down, because "100%" would say that nothing was sent.
  const ratio = Math.floor(100 * (1 - sentChars / chars)) / 100;
  return (
    <span className="metered">
      {formatPercent(ratio)}
      <Meter ratio={ratio} />
    </span>
  );
}
