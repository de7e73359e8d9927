import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Retrieval } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { ErrorNotice } from '../../components/Notice.tsx';

/** A field for each argument of the agent's tool. The type makes a missing one a compile error. */
const ARGUMENT_FIELDS: Record<keyof Retrieval, { help: string; example: string }> = {
  query: { help: 'best matches', example: 'connection refused' },
  match: { help: 'text, any case', example: 'order 7741' },
  regex: { help: 'case-sensitive', example: '^(GET|POST) /api' },
  lines: { help: 'line range', example: '40-80' },
  symbol: { help: 'function or class', example: 'Parser.parse' },
  where: { help: 'record filter', example: 'status>=500' },
  rows: { help: 'record range', example: '1-20' },
  columns: { help: 'fields to show', example: 'id,status' },
  count_by: { help: 'field to count by', example: 'status' },
  page: { help: 'of a long answer', example: '1' },
};

/** The form's text and the last response. The viewer owns them, so that they survive a change of view. */
export function useRetrieval(hash: string) {
  const [texts, setTexts] = useState<Record<string, string>>({});
  const request = useMutation({
    mutationFn: ({ page, ...rest }: typeof texts) =>
      callRoute('POST /v1/retrieve', { ...rest, hash, page: Number(page || 1) }),
  });
  return { hash, texts, setTexts, request };
}

interface RetrieveFormProps {
  retrieval: ReturnType<typeof useRetrieval>;
  /** The fields of the original's records, as suggestions. */
  recordFields?: readonly string[];
  viewSelector: ReactNode;
}

/** Sends the same retrieval as the agent's tool, and shows the exact response. */
export function RetrieveForm({ retrieval, recordFields = [], viewSelector }: RetrieveFormProps) {
  const { hash, texts, setTexts, request } = retrieval;
  const { data, error, variables } = request;
  function showPage(page: number): void {
    const nextTexts = { ...variables, page: String(page) };
    setTexts(nextTexts);
    request.mutate(nextTexts);
  }
  return (
    <>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          request.mutate(texts);
        }}
      >
        <div className="row">
          {viewSelector}
          <span className="muted grows">Try the agent’s retrieve tool.</span>
          <button type="button" className="button" onClick={() => setTexts({})}>
            Clear
          </button>
          <button type="submit" className="button primary">
            Retrieve
          </button>
        </div>
        <div className="retrieve-fields">
          {Object.entries(ARGUMENT_FIELDS).map(([name, { help, example }]) => (
            <label key={name} className="labeled-field">
              <span>
                <code>{name}</code> <span className="muted">{help}</span>
              </span>
              <input
                name={name}
                {...(name === 'page' && { type: 'number', min: 1 })}
                list={name === 'count_by' || name === 'columns' ? 'record-fields' : undefined}
                placeholder={example}
                autoComplete="off"
                spellCheck={false}
                value={texts[name] ?? ''}
                // Another selection has other pages, so it starts at its first.
                onChange={({ target }) => setTexts({ ...texts, page: '', [name]: target.value })}
              />
            </label>
          ))}
        </div>
        <datalist id="record-fields">
          {[...new Set(recordFields)].map((field) => (
            <option key={field} value={field} />
          ))}
        </datalist>
      </form>
      <ErrorNotice error={error} />
      <div className="card viewer-pane">
        <div className="card-head">
          <h2>What the agent would get</h2>
          <span className="row muted">
            hash={hash}
            {data && ` · page ${data.page} of ${data.pages}`}
            {data && data.page < data.pages && (
              <button type="button" className="button" onClick={() => showPage(data.page + 1)}>
                Next page
              </button>
            )}
          </span>
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <section key={data?.page} className="scroller" aria-label="Response" tabIndex={0}>
          {data ? (
            <pre className="item">{data.footer ? `${data.content}\n${data.footer}` : data.content}</pre>
          ) : (
            <p className="item muted">
              {request.isPending ? 'Retrieving…' : 'Fill in any of the fields, or none to read from the start.'}
            </p>
          )}
        </section>
      </div>
    </>
  );
}
