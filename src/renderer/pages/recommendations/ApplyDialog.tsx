import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { formatCount } from '../../../core/util/format.ts';
import type { HiddenItem, Recommendation } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { Dialog } from '../../components/Dialog.tsx';
import { QueryResult } from '../../components/Page.tsx';
import { FileDiff } from '../agents/PreviewDialog.tsx';

const KIND_LABELS = { tool: 'Built-in tool', server: 'MCP server', skill: 'Skill' };
const METHOD_LABELS = { defer: 'loads on demand', disable: 'switched off' };

/** Shows the exact change to the agent's files, lets the user keep individual items, and applies it on confirmation. */
export function ApplyDialog({ lever: { id, title, change }, onClose }: { lever: Recommendation; onClose(): void }) {
  const [keep, setKeep] = useState<string[]>([]);
  const toggle = { id, applied: true, keep };
  const action = useAction(() => callRoute('PUT /control/optimize/:id', toggle));
  const preview = useQuery({
    queryKey: ['lever preview', toggle],
    queryFn: () => callRoute('POST /control/optimize/:id/preview', toggle),
    placeholderData: keepPreviousData,
    staleTime: 'static',
    refetchInterval: false,
    gcTime: 0,
  });
  const toggleItem = (name: string): void =>
    setKeep(keep.includes(name) ? keep.filter((other) => other !== name) : [...keep, name]);
  return (
    <Dialog title={`${title}?`} confirm={{ label: 'Apply', action, ready: preview.isSuccess }} onClose={onClose}>
      {change.type === 'hide-items' && (
        <fieldset className="lever-items">
          <legend className="muted">Clear a box to leave that one as it is.</legend>
          {change.items.map((item) => (
            <label key={`${item.kind} ${item.name}`}>
              <input type="checkbox" checked={!keep.includes(item.name)} onChange={() => toggleItem(item.name)} />
              <span>{item.name}</span>
              <span className="muted">{describeItem(item)}</span>
            </label>
          ))}
        </fieldset>
      )}
      <QueryResult query={preview}>
        {({ changes }) => (
          <>
            <p className="muted">
              These lines change, from the next time that you start the agent. Undo restores them.
            </p>
            {changes.map((fileChange) => (
              <FileDiff key={fileChange.path} change={fileChange} />
            ))}
          </>
        )}
      </QueryResult>
    </Dialog>
  );
}

const describeItem = ({ kind, method, tokens }: HiddenItem): string =>
  `${KIND_LABELS[kind]}, ${METHOD_LABELS[method]}, ${tokens === null ? 'size unknown' : formatCount(tokens, 'token')}`;
