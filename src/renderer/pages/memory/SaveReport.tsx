import type { ApiOutput, Memory } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { Card } from '../../components/Card.tsx';
import { ErrorNotice } from '../../components/Notice.tsx';

interface SaveReportProps {
  result: ApiOutput<'POST /control/memory'>;
  onClose(): void;
}

/** Says what a save did, and names each fact that it replaced or may contradict. */
export function SaveReport({ result: { outcome, memory, replaced, similar, project }, onClose }: SaveReportProps) {
  // The fact is saved without its topic, so that it does not replace the new one in turn.
  const restore = useAction(({ content }: Memory) =>
    callRoute('POST /control/memory/:project', { project, content, topic: '' }),
  );
  const title = `${outcome === 'merged' ? 'Already saved' : 'Saved'} as #${memory.id}`;
  const dismissButton = (
    <button type="button" className="button" onClick={onClose}>
      Dismiss
    </button>
  );
  return (
    <div role="status">
      <Card title={title} aside={dismissButton}>
        {replaced.map((old) => (
          <div key={old.id} className="item setting">
            <div>
              <p className="warn">
                It replaced {old.id === memory.id ? 'this fact' : `#${old.id}`}
                {old.topic && `, which had the topic “${old.topic}”`}:
              </p>
              <p className="fact">{old.content}</p>
            </div>
            {outcome === 'superseded' && old.id === memory.id && old.topic && (
              <button
                type="button"
                className="button"
                disabled={restore.isPending}
                onClick={() => restore.mutate(old, { onSuccess: onClose })}
              >
                Keep both
              </button>
            )}
            <ErrorNotice error={restore.error} />
          </div>
        ))}
        {similar.map(({ id, content }) => (
          <div key={id} className="item">
            <p className="muted">#{id} is similar, and was kept. Delete it below if it is out of date:</p>
            <p className="fact">{content}</p>
          </div>
        ))}
      </Card>
    </div>
  );
}
