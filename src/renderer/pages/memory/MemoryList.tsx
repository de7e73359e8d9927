import { useState } from 'react';
import { formatCount, formatTimestamp } from '../../../core/util/format.ts';
import { formatAgentName } from '../../../core/util/labels.ts';
import type { MemoryMatch, MemoryProject } from '../../../main/api/index.ts';
import { downloadFile } from '../../api/client.ts';
import { useAction, usePages } from '../../api/queries.ts';
import { Badge } from '../../components/Badge.tsx';
import { LoadMoreButton } from '../../components/LoadMoreButton.tsx';
import { ErrorNotice } from '../../components/Notice.tsx';
import { setRouteParameters, useRoute } from '../../components/navigation.ts';
import { QueryResult } from '../../components/Page.tsx';
import { DeleteMemoryDialog, EditMemoryDialog } from './dialogs.tsx';

type OpenDialog = { dialog: 'edit' | 'delete'; memory: MemoryMatch };

export function MemoryList({ project }: { project: MemoryProject }) {
  const { query: searchText = '' } = useRoute().parameters;
  const [openDialog, setOpenDialog] = useState<OpenDialog>();
  const query = usePages('GET /control/memory/:project', { project: project.id, query: searchText.trim() });
  const exportAction = useAction(() =>
    downloadFile('GET /control/memory/:project/export', { project: project.id }, 'memory.jsonl'),
  );
  const memories = query.data?.pages.flatMap((page) => page.memories);
  const matches = query.data?.pages[0]?.matches;
  const closeDialog = (): void => setOpenDialog(undefined);
  return (
    <>
      <search className="row">
        <input
          type="search"
          className="grows"
          aria-label="Search memories"
          placeholder="Search as an agent would"
          maxLength={500}
          value={searchText}
          onChange={({ target }) => setRouteParameters({ query: target.value })}
        />
        <span className="muted" role="status">
          {matches && `${matches.isTruncated ? 'The best ' : ''}${formatCount(matches.count, 'match', 'matches')}`}
        </span>
        <button type="button" className="button" onClick={() => exportAction.mutate()}>
          Export
        </button>
      </search>
      <ErrorNotice error={exportAction.error} />
      <QueryResult query={{ data: memories, error: query.error }}>
        {(found) => (
          <div className="card">
            {found.map((memory) => (
              <MemoryRow key={memory.id} memory={memory} onOpen={setOpenDialog} />
            ))}
            {found.length === 0 && (
              <p className="item muted">
                {searchText ? 'Nothing matches. Try other words.' : 'This project has no facts yet.'}
              </p>
            )}
            <LoadMoreButton query={query} label={matches && 'Show more'} />
          </div>
        )}
      </QueryResult>
      {openDialog?.dialog === 'edit' && (
        <EditMemoryDialog project={project.id} memory={openDialog.memory} onClose={closeDialog} />
      )}
      {openDialog?.dialog === 'delete' && (
        <DeleteMemoryDialog project={project.id} memory={openDialog.memory} onClose={closeDialog} />
      )}
    </>
  );
}

function MemoryRow({ memory, onOpen }: { memory: MemoryMatch; onOpen(openDialog: OpenDialog): void }) {
  const { id, content, scope, owner, topic, source, updatedAt, earlier, via } = memory;
  return (
    <div className="item setting">
      <div>
        <p className="fact">{content}</p>
        <p className="row muted">
          #{id} · {source ? formatAgentName(source) : 'You'} · {formatTimestamp(updatedAt)}
          {topic && <Badge>topic: {topic}</Badge>}
          {scope !== 'user' && (
            <Badge tone="warn">only for {scope === 'agent' ? formatAgentName(owner) : `one ${scope}`}</Badge>
          )}
          {earlier.length > 0 && <Badge>{formatCount(earlier.length, 'earlier version')}</Badge>}
          {via && <Badge tone="good">related: also names {via}</Badge>}
        </p>
      </div>
      <div className="row">
        <button
          type="button"
          className="button"
          aria-label={`Edit #${id}`}
          onClick={() => onOpen({ dialog: 'edit', memory })}
        >
          Edit
        </button>
        <button
          type="button"
          className="button"
          aria-label={`Delete #${id}`}
          onClick={() => onOpen({ dialog: 'delete', memory })}
        >
          Delete
        </button>
      </div>
    </div>
  );
}
