import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { formatCount } from '../../../core/util/format.ts';
import type { AgentStatus, ConfigFileChange, WrapMode } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { createQueryOptions, useAction } from '../../api/queries.ts';
import { Badge } from '../../components/Badge.tsx';
import { Dialog } from '../../components/Dialog.tsx';
import { Message } from '../../components/Message.tsx';
import { Notice } from '../../components/Notice.tsx';
import { QueryResult } from '../../components/Page.tsx';
import { ModeSelector } from './ModeSelector.tsx';

interface PreviewDialogProps {
  agent: AgentStatus;
  /** The requested state. */
  wrapped: boolean;
  onClose(): void;
}

/** Summarizes a switch, offers the exact change to each file, and applies it on confirmation. */
export function PreviewDialog({ agent, wrapped, onClose }: PreviewDialogProps) {
  const { id, name, notes } = agent;
  const [mode, setMode] = useState<WrapMode>();
  const [hasStatusLine, setHasStatusLine] = useState<boolean>();
  // The previous preview stays while another mode's loads, so that the selector keeps the focus.
  const query = useQuery({
    ...createQueryOptions('GET /control/agents/:id/preview', { id, wrapped, mode, statusLine: hasStatusLine }),
    placeholderData: keepPreviousData,
    staleTime: 'static',
    refetchInterval: false,
    gcTime: 0,
  });
  const action = useAction(() =>
    callRoute('PUT /control/agents/:id', { id, wrapped, mode, statusLine: hasStatusLine }),
  );
  const ready = query.isSuccess && !query.isPlaceholderData && !query.data.choice?.problem;
  const isReapplying = wrapped && agent.wrapped;
  const switchLabel = wrapped ? 'Switch on' : 'Switch off';
  return (
    <Dialog
      title={isReapplying ? `Set up ${name} again?` : `${switchLabel} Headroom for ${name}?`}
      confirm={{ label: isReapplying ? 'Apply' : switchLabel, action, ready }}
      onClose={onClose}
    >
      <QueryResult query={query}>
        {({ summary = [], changes, manualSteps, statusLine, choice, warning }) => (
          <>
            <ul className="steps">
              {summary.map((sentence) => (
                <li key={sentence}>{sentence}</li>
              ))}
            </ul>
            {warning && <Notice tone="warn">{warning}</Notice>}
            {choice && <ModeSelector choice={choice} selectedMode={mode ?? choice.mode} onSelect={setMode} />}
            {statusLine === 'user-defined' && <p className="muted">Your own status line stays as it is.</p>}
            {statusLine && statusLine !== 'user-defined' && (
              <label>
                <input
                  type="checkbox"
                  checked={hasStatusLine ?? statusLine === 'on'}
                  onChange={({ target }) => setHasStatusLine(target.checked)}
                />{' '}
                Show the saving, the cache countdown and the quota in its status line
              </label>
            )}
            <ManualSteps steps={manualSteps} />
            {wrapped && <AgentNotes notes={notes} />}
            <FileChanges changes={changes} />
          </>
        )}
      </QueryResult>
    </Dialog>
  );
}

const FileChanges = ({ changes }: { changes: ConfigFileChange[] }) =>
  changes.length === 0 ? (
    <p className="muted">No file changes.</p>
  ) : (
    <details className="changes">
      <summary>Show the exact changes to {formatCount(changes.length, 'file')}</summary>
      {changes.map((change) => (
        <FileDiff key={change.path} change={change} />
      ))}
    </details>
  );

export const FileDiff = ({ change: { path, action, diff } }: { change: ConfigFileChange }) => (
  <div className="change">
    <div className="spread">
      <code>{path}</code>
      <Badge>{action}</Badge>
    </div>
    {diff.map((line, index) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move
      <pre key={index} className={line.startsWith('+') ? 'added' : 'removed'}>
        {line}
      </pre>
    ))}
  </div>
);

const ManualSteps = ({ steps }: { steps: string[] }) =>
  steps.length > 0 && (
    <div>
      <h3>What you need to do</h3>
      <ol className="steps">
        {steps.map((step) => (
          <li key={step}>
            <Message text={step} />
          </li>
        ))}
      </ol>
    </div>
  );

/** Lists the agent's features that behave differently when it is wrapped. */
export const AgentNotes = ({ notes }: { notes: string[] }) =>
  notes.map((note) => (
    <p key={note} className="muted">
      <Message text={note} />
    </p>
  ));
