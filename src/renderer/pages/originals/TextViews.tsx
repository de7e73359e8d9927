import { useDeferredValue, useMemo, useState } from 'react';
import type { Original } from '../../../main/api/index.ts';
import { useSnapshot } from '../../api/queries.ts';
import { ErrorNotice } from '../../components/Notice.tsx';
import { RadioGroup } from '../../components/RadioGroup.tsx';
import { DiffView } from './diff/DiffView.tsx';
import { RecordTable } from './RecordTable.tsx';
import { RetrieveForm, useRetrieval } from './RetrieveForm.tsx';
import { createFindPattern } from './text/find.ts';

type View = 'diff' | 'table' | 'retrieve';

/** The records of a larger text take seconds to parse, so they load only when their view is opened. */
const MAX_PRELOADED_CHARS = 2_000_000;

/** Switches between the views of a text, which share the search term. */
export function TextViews({ original, initialTerm }: { original: Original; initialTerm: string }) {
  const { hash, kind, text } = original;
  const [view, setView] = useState<View>('diff');
  const [term, setTerm] = useState(initialTerm);
  const deferredTerm = useDeferredValue(term);
  const pattern = useMemo(() => createFindPattern(deferredTerm), [deferredTerm]);
  const retrieval = useRetrieval(hash);

  const canContainRecords = ['json', 'table', undefined].includes(kind);
  const isPreloaded = text.length <= MAX_PRELOADED_CHARS;
  const { data: records, error } = useSnapshot(
    'GET /control/originals/:hash/records',
    canContainRecords && (isPreloaded || view === 'table') && { hash },
  );
  const hasTable = canContainRecords && (!isPreloaded || Boolean(records?.records.length));
  const options = { diff: 'Side by side', ...(hasTable && { table: 'Table' }), retrieve: 'Retrieve' };
  const viewSelector = <RadioGroup label="View" options={options} value={view} onChange={setView} />;
  const viewOptions = { viewSelector, term, setTerm, pattern };

  if (view === 'diff') return <DiffView original={original} viewOptions={viewOptions} />;
  if (view === 'retrieve')
    return <RetrieveForm retrieval={retrieval} recordFields={records?.fields} viewSelector={viewSelector} />;
  if (records?.records.length) return <RecordTable original={original} records={records} viewOptions={viewOptions} />;
  return (
    <>
      <div className="row">{viewSelector}</div>
      <ErrorNotice error={error} />
      {!error && <p className="muted">{records ? 'This original has no list of records.' : 'Loading…'}</p>}
    </>
  );
}
