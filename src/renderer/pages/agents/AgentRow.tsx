import { useState } from 'react';
import { formatTimeAgo } from '../../../core/util/format.ts';
import { AGENT_STATE_LABELS } from '../../../core/util/labels.ts';
import type { DiagnosedAgent } from '../../../main/api/index.ts';
import { Badge } from '../../components/Badge.tsx';
import { Switch } from '../../components/Switch.tsx';
import { useNow } from '../../components/use-now.ts';
import { Diagnosis, TONE_BY_STATE } from './Diagnosis.tsx';
import { MODE_LABELS } from './ModeSelector.tsx';
import { AgentNotes, PreviewDialog } from './PreviewDialog.tsx';

export function AgentRow({ agent }: { agent: DiagnosedAgent }) {
  const { name, wrapped, diagnosis, lastRequestAt, triedWith, mode, hasModes } = agent;
  const [requestedState, setRequestedState] = useState<boolean>();
  const now = useNow();
  const requestOrigin = diagnosis.state === 'off' ? ', from a launch without this switch' : '';
  return (
    <div className="item stack">
      <div className="spread">
        <div>
          <div className="row">
            <h3>{name}</h3>
            <Badge tone={TONE_BY_STATE[diagnosis.state]}>{AGENT_STATE_LABELS[diagnosis.state]}</Badge>
          </div>
          <p className="muted">
            {lastRequestAt ? `Last request ${formatTimeAgo(lastRequestAt, now)}${requestOrigin} · ` : ''}
            {triedWith
              ? `Headroom was tested with version ${triedWith}`
              : 'Supported from its documentation, but not tested with Headroom'}
          </p>
        </div>
        <div className="row fixed">
          {hasModes && mode && (
            <button type="button" className="button" onClick={() => setRequestedState(true)}>
              Mode: {MODE_LABELS[mode]}
            </button>
          )}
          <Switch label={name} checked={wrapped} onChange={setRequestedState} />
        </div>
      </div>
      <Diagnosis diagnosis={diagnosis} onReapply={() => setRequestedState(true)} />
      {wrapped && <AgentNotes notes={agent.notes} />}
      {requestedState !== undefined && (
        <PreviewDialog agent={agent} wrapped={requestedState} onClose={() => setRequestedState(undefined)} />
      )}
    </div>
  );
}
