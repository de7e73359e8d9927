import { useState } from 'react';
import { formatCount, formatInteger } from '../../../core/util/format.ts';
import { formatCallLabel, formatContentKind } from '../../../core/util/labels.ts';
import type { Original } from '../../../main/api/index.ts';
import { callRoute, downloadFile } from '../../api/client.ts';
import { useAction, useSnapshot } from '../../api/queries.ts';
import { CopyButton } from '../../components/Copy.tsx';
import { Dialog } from '../../components/Dialog.tsx';
import { ErrorNotice } from '../../components/Notice.tsx';
import { buildRouteUrl, useRoute } from '../../components/navigation.ts';
import { Page, QueryResult } from '../../components/Page.tsx';
import { DeletionNotice } from './DeletionNotice.tsx';
import { ExcludeButton } from './ExcludeButton.tsx';
import { ImageComparison } from './ImageComparison.tsx';
import { TextViews } from './TextViews.tsx';

interface OriginalViewerProps {
  hash: string;
  /** The compression to show. If empty, the first. */
  compression: string;
}

export function OriginalViewer({ hash, compression }: OriginalViewerProps) {
  // The list's filters stay in the URL, so that the link back restores them.
  const { find = '', ...listFilters } = useRoute().parameters;
  const query = useSnapshot('GET /control/originals/:hash', { hash, compression });
  const original = query.data;
  const title = (
    <>
      <a href={buildRouteUrl('originals', listFilters)}>Originals</a> /{' '}
      <code title={original && formatCallLabel(original.label)}>
        {original ? formatCallLabel(original.label) : hash}
      </code>
    </>
  );
  return (
    <Page fillsWindow={!original?.picture} title={title} actions={original && <OriginalActions original={original} />}>
      <QueryResult query={query}>
        {(loaded) =>
          loaded.picture ? (
            <ImageComparison original={loaded} />
          ) : (
            <>
              <p className="muted viewer-summary">{describeCompression(loaded)}</p>
              <TextViews original={loaded} initialTerm={find} />
            </>
          )
        }
      </QueryResult>
    </Page>
  );
}

function describeCompression({ kind, text, sent }: Original): string {
  const sentText = sent === undefined ? '' : `, and the model received ${formatInteger(sent.length)}`;
  return `${kind ? `${formatContentKind(kind)} · ` : ''}The tool returned ${formatCount(text.length, 'character')}${sentText}.`;
}

function OriginalActions({ original: { hash, label, text, picture } }: { original: Original }) {
  const [isDeleting, setDeleting] = useState(false);
  const save = useAction(() =>
    downloadFile(
      'GET /control/originals/:hash/download',
      { hash },
      `${hash}.${picture?.mediaType.split('/')[1] ?? 'txt'}`,
    ),
  );
  const action = useAction(async () => {
    await callRoute('DELETE /control/originals/:hash', { hash });
    location.replace(buildRouteUrl('originals'));
  });
  return (
    <>
      <ErrorNotice error={save.error} />
      <ExcludeButton label={label} />
      {!picture && <CopyButton text={text} />}
      <button type="button" className="button" onClick={() => save.mutate()}>
        Download
      </button>
      <button type="button" className="button" onClick={() => setDeleting(true)}>
        Delete
      </button>
      {isDeleting && (
        <Dialog
          title="Delete this original?"
          confirm={{ label: 'Delete', action, destructive: true }}
          onClose={() => setDeleting(false)}
        >
          <p>The original, its compressed text and its command are erased from every file. This cannot be undone.</p>
          <DeletionNotice />
        </Dialog>
      )}
    </>
  );
}
