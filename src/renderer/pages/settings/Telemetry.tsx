import { formatTimestamp } from '../../../core/util/format.ts';
import type {
  TelemetryCategory,
  TelemetryChange,
  TelemetryLogEntry,
  TelemetryReport,
} from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction, useReport } from '../../api/queries.ts';
import { Badge, type Tone } from '../../components/Badge.tsx';
import { Card } from '../../components/Card.tsx';
import { Notice } from '../../components/Notice.tsx';
import { QueryResult } from '../../components/Page.tsx';
import { SettingRow, TextSetting } from '../../components/Setting.tsx';
import { Switch } from '../../components/Switch.tsx';

const STATES: Record<TelemetryReport['state'], [string, Tone]> = {
  off: ['Off', 'plain'],
  'forced-off': ['Disabled', 'plain'],
  'no-endpoint': ['No collector URL, so nothing is sent', 'warn'],
  on: ['On', 'good'],
};

const CATEGORIES: Record<TelemetryCategory, string> = {
  traffic: 'Counts of requests and failures',
  compression: 'Counts of compressed results, and the share saved',
  cache: 'The cache hit rate',
  models: 'Names of publicly priced models',
  system: 'The operating system',
};

export function TelemetryCard() {
  const query = useReport('GET /control/telemetry');
  const [state, tone] = query.data ? STATES[query.data.state] : [];
  return (
    <Card title="Telemetry" aside={state && <Badge tone={tone}>{state}</Badge>}>
      <QueryResult query={query}>
        {(report) => (
          <>
            <TelemetrySwitches report={report} />
            <TelemetryPayloads report={report} />
          </>
        )}
      </QueryResult>
    </Card>
  );
}

function TelemetrySwitches({ report: { enabled, forcedOffBy, endpoint, categories } }: { report: TelemetryReport }) {
  const update = useAction((change: TelemetryChange) => callRoute('PATCH /control/telemetry', change));
  const help =
    forcedOffBy.length > 0
      ? `Disabled by ${forcedOffBy.join(' and ')}.`
      : 'Usage counts only: never content, paths or an identifier. Switching off discards unsent counts.';
  return (
    <>
      <SettingRow label="Send telemetry" help={help} change={update}>
        <Switch label="Send telemetry" checked={enabled} onChange={(enabled) => update.mutate({ enabled })} />
      </SettingRow>
      <TextSetting
        name="telemetry.endpoint"
        label="Telemetry collector URL"
        help="The Headroom project collects nothing. Without a server of your own, nothing is sent."
        value={endpoint ?? undefined}
      />
      <div className={enabled ? 'item stack' : 'item stack dormant'}>
        <h3>{enabled ? 'What it includes' : 'What it would include'}</h3>
        {Object.entries(CATEGORIES).map(([category, label]) => (
          <div key={category} className="spread">
            {label}
            <Switch
              label={label}
              checked={categories[category as TelemetryCategory]}
              onChange={(enabled) => update.mutate({ categories: { [category]: enabled } })}
            />
          </div>
        ))}
      </div>
    </>
  );
}

function TelemetryPayloads({ report: { state, preview, log } }: { report: TelemetryReport }) {
  const send = useAction(() => callRoute('POST /control/telemetry/send'));
  const clear = useAction(() => callRoute('DELETE /control/telemetry/log'));
  return (
    <>
      <SettingRow
        label="The exact payload"
        help="What would be sent now. Nothing is counted while telemetry is off."
        change={{ error: send.error }}
      >
        <button
          type="button"
          className="button"
          disabled={state !== 'on' || send.isPending}
          onClick={() => send.mutate()}
        >
          {send.isPending ? 'Sending…' : 'Send now'}
        </button>
        {send.isSuccess && <SendOutcome entry={send.data.sent} />}
        <pre className="payload">{JSON.stringify(preview)}</pre>
      </SettingRow>
      <SettingRow label="What was sent" help={log.length === 0 && 'Nothing on record.'} change={{ error: clear.error }}>
        <button type="button" className="button" disabled={log.length === 0} onClick={() => clear.mutate()}>
          Clear the log
        </button>
        {log.map((beacon) => (
          <SentPayload key={beacon.at} beacon={beacon} />
        ))}
      </SettingRow>
    </>
  );
}

function SendOutcome({ entry }: { entry?: TelemetryLogEntry }) {
  if (!entry) return <Notice>Nothing was sent, because nothing has been counted since the last time.</Notice>;
  return entry.error ? (
    <Notice tone="warn">Not delivered. {entry.error}</Notice>
  ) : (
    <Notice tone="good">Delivered.</Notice>
  );
}

const SentPayload = ({ beacon: { at, endpoint, payload, error } }: { beacon: TelemetryLogEntry }) => (
  <details>
    <summary>
      {formatTimestamp(at)} to {endpoint} {error && <span className="bad">{error}</span>}
    </summary>
    <pre className="payload">{JSON.stringify(payload)}</pre>
  </details>
);
