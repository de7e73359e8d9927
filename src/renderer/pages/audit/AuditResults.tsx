import {
  createUsdFormatter,
  formatBytes,
  formatCompactNumber,
  formatCost,
  formatCount,
  formatInteger,
  formatPrecisePercent,
  formatTimestamp,
} from '../../../core/util/format.ts';
import { formatAgentName, formatCallLabel, formatContentKind } from '../../../core/util/labels.ts';
import type { AuditReport, EditWithOmittedLines } from '../../../main/api/index.ts';
import { BreakdownCard } from '../../components/BreakdownCard.tsx';
import { Card, Stat, Stats } from '../../components/Card.tsx';
import { Table, type TableColumn } from '../../components/Table.tsx';
import { Term } from '../../components/Term.tsx';

const MAX_TOOL_ROWS = 15;

interface ReportProps {
  report: AuditReport;
}

export function AuditResults({ report }: ReportProps) {
  const { spending, savedByKind, unusedTools, byAgent, edits } = report;
  const tools = unusedTools?.tools.map((tool) => ({ ...tool, name: `${tool.name} (${formatAgentName(tool.agent)})` }));
  return (
    <>
      <AuditSummary report={report} />
      <AgentCostTable rows={byAgent} />
      <div className="columns">
        <BreakdownCard
          title="What you paid for"
          nameHeading="Content"
          rows={spending}
          emptyText="No billed request was found."
        />
        <BreakdownCard
          title="What compression would have saved"
          nameHeading="Content"
          rows={savedByKind.map((kind) => ({ ...kind, name: formatContentKind(kind.name) }))}
          emptyText="No result would have been compressed."
        />
      </div>
      <BreakdownCard
        title="Tools that the model never called"
        nameHeading="Tool"
        rows={tools ?? []}
        maxRowCount={MAX_TOOL_ROWS}
        emptyText={tools ? 'The model called every tool.' : 'These transcripts do not record their tools.'}
      />
      {edits.lacking > 0 && <AffectedEditsTable rows={edits.examples} />}
      <AuditFootnote report={report} />
    </>
  );
}

function AuditSummary({ report: { bill, expiry, unusedTools, edits } }: ReportProps) {
  const formatAmount = createUsdFormatter([bill.without.usd]);
  const formatBill = (cost: typeof bill.with): string =>
    cost.usd === null ? formatCost(cost) : formatAmount(cost.usd);
  return (
    <Stats>
      <Stat
        label="Would have saved"
        value={formatPrecisePercent(bill.share)}
        tone={(bill.share ?? 0) < 0 ? 'bad' : 'good'}
        note={`An estimated ${formatBill(bill.with)} instead of ${formatBill(bill.without)}`}
      />
      <Stat
        label={
          <Term explanation="After a break the provider’s cache expires, and the whole conversation is billed again. Keep warm and history pruning, under Extras, reduce this.">
            Spent on expired caches
          </Term>
        }
        value={expiry.misses === 0 ? 'None' : formatCost(expiry)}
        note={`${formatCount(expiry.misses, 'time')}, ${formatCompactNumber(expiry.tokens)} tokens sent again`}
      />
      <Stat
        label={
          <Term explanation="Every request carries the definition of each tool, even of those that the model never calls.">
            Spent on unused tools
          </Term>
        }
        value={formatCost(unusedTools)}
        note={unusedTools ? formatCount(unusedTools.tools.length, 'tool') : 'Not in these transcripts'}
      />
      <Stat
        label={
          <Term explanation="A safety check: edits that quoted a line which compression would have omitted. The model would have had to retrieve it first.">
            Edits that needed omitted text
          </Term>
        }
        value={formatInteger(edits.lacking)}
        note={`of ${formatCount(edits.checked, 'edit')}`}
      />
    </Stats>
  );
}

function AuditFootnote({
  report: { level, sessions, alreadyThrough, unpricedModels, skipped, ...input },
}: ReportProps) {
  return (
    <p className="muted">
      From {formatCount(sessions, 'conversation')} ({formatBytes(input.bytes)} of transcripts), at API prices and the{' '}
      {level} level. It assumes that the agent would have taken the same steps.
      {alreadyThrough > 0 && ` ${formatCount(alreadyThrough, 'request')} did go through Headroom.`}
      {unpricedModels.length > 0 &&
        ` These models have no price, so the dollars omit them: ${unpricedModels.join(', ')}.`}
      {skipped.brokenRows + skipped.unreadableFiles > 0 &&
        ` Could not read ${formatCount(skipped.brokenRows, 'line')} and ${formatCount(skipped.unreadableFiles, 'file')}.`}
    </p>
  );
}

const createCostColumn = (title: string, key: 'with' | 'without'): TableColumn<AuditReport['byAgent'][number]> => ({
  title,
  width: 140,
  getUsd: (bill) => bill[key].usd,
  renderUnpriced: (bill) => formatCost(bill[key]),
});

const AgentCostTable = ({ rows }: { rows: AuditReport['byAgent'] }) => (
  <Card title="The bill by agent">
    <Table
      rows={rows}
      getKey={({ name }) => name}
      emptyText="These transcripts record no billed request."
      columns={[
        { title: 'Agent', renderCell: ({ name }) => formatAgentName(name) },
        {
          title: 'Requests',
          width: 88,
          numeric: true,
          minor: true,
          renderCell: ({ requests }) => formatInteger(requests),
        },
        createCostColumn('Without Headroom', 'without'),
        createCostColumn('With Headroom', 'with'),
        { title: 'Saved', width: 80, numeric: true, renderCell: ({ share }) => formatPrecisePercent(share) },
      ]}
    />
  </Card>
);

const AffectedEditsTable = ({ rows }: { rows: EditWithOmittedLines[] }) => (
  <Card title="Edits that would have needed a retrieval first">
    <Table
      rows={rows}
      getKey={(_, index) => index}
      columns={[
        { title: 'Time', width: 112, minor: true, renderCell: ({ at }) => formatTimestamp(at) },
        { title: 'Edit', renderCell: ({ edit }) => formatCallLabel(edit) },
        { title: 'Omitted from', renderCell: ({ hiddenBy }) => formatCallLabel(hiddenBy) },
        { title: 'Lines', width: 64, numeric: true, renderCell: ({ lines }) => formatInteger(lines) },
      ]}
    />
  </Card>
);
