import { useState } from 'react';
import { formatTimestamp } from '../../../core/util/format.ts';
import type { ApiOutput, Memory, MemoryProject } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction, useSnapshot } from '../../api/queries.ts';
import { Dialog } from '../../components/Dialog.tsx';

interface DialogProps {
  /** The project's id. */
  project: string;
  memory: Memory;
  onClose(): void;
}

interface FactFieldsProps {
  fields: { content: string; topic: string };
  onChange(fields: FactFieldsProps['fields']): void;
}

const FactFields = ({ fields, onChange }: FactFieldsProps) => (
  <>
    <textarea
      aria-label="Fact"
      placeholder="One fact, as a sentence that stands alone"
      rows={4}
      value={fields.content}
      onChange={({ target }) => onChange({ ...fields, content: target.value })}
    />
    <label className="labeled-field">
      <span>
        Topic <span className="muted">(optional): a later fact with the same topic replaces this one</span>
      </span>
      <input value={fields.topic} onChange={({ target }) => onChange({ ...fields, topic: target.value })} />
    </label>
  </>
);

interface AddMemoryDialogProps {
  projects: readonly MemoryProject[];
  /** The directory of the selected project. */
  directory?: string;
  onSave(result: ApiOutput<'POST /control/memory'>): void;
  onClose(): void;
}

export function AddMemoryDialog({ projects, directory: initialDirectory = '', onSave, onClose }: AddMemoryDialogProps) {
  const [fields, setFields] = useState({ content: '', topic: '' });
  const [directory, setDirectory] = useState(initialDirectory);
  // A known project is addressed by its id, because its directory may have been moved.
  const project = projects.find(({ folder }) => folder === directory)?.id;
  const action = useAction(async () =>
    onSave(
      project
        ? { project, ...(await callRoute('POST /control/memory/:project', { project, ...fields })) }
        : await callRoute('POST /control/memory', { directory, ...fields }),
    ),
  );
  const ready = fields.content.trim() !== '' && directory.trim() !== '';
  return (
    <Dialog title="Add a fact" confirm={{ label: 'Save', action, ready }} onClose={onClose}>
      <FactFields fields={fields} onChange={setFields} />
      <label className="labeled-field">
        Project directory
        <input
          list="project-directories"
          placeholder="~/code/shop"
          spellCheck={false}
          value={directory}
          onChange={({ target }) => setDirectory(target.value)}
        />
      </label>
      <datalist id="project-directories">
        {projects.map(({ id, folder }) => (
          <option key={id} value={folder} />
        ))}
      </datalist>
    </Dialog>
  );
}

export function EditMemoryDialog({ project, memory, onClose }: DialogProps) {
  const { id, content, topic = '' } = memory;
  const [fields, setFields] = useState({ content, topic });
  const action = useAction(() => callRoute('PATCH /control/memory/:project/:id', { project, id, ...fields }));
  const detail = useSnapshot('GET /control/memory/:project/:id', { project, id }).data;
  return (
    <Dialog
      title={`Edit #${id}`}
      confirm={{ label: 'Save', action, ready: fields.content.trim() !== '' }}
      onClose={onClose}
    >
      <FactFields fields={fields} onChange={setFields} />
      {detail?.earlier.toReversed().map(({ content, until }) => (
        <RelatedFact key={until + content} label={`Until ${formatTimestamp(until)}`} content={content} />
      ))}
      {detail?.related.map(({ id, via, content }) => (
        <RelatedFact key={id} label={`#${id} also names ${via}`} content={content} />
      ))}
    </Dialog>
  );
}

const RelatedFact = ({ label, content }: { label: string; content: string }) => (
  <p className="fact">
    <span className="muted">{label}:</span> {content}
  </p>
);

export function DeleteMemoryDialog({ project, memory, onClose }: DialogProps) {
  const action = useAction(() => callRoute('DELETE /control/memory/:project/:id', { project, id: memory.id }));
  return (
    <Dialog title={`Delete #${memory.id}?`} confirm={{ label: 'Delete', action, destructive: true }} onClose={onClose}>
      <p className="fact">{memory.content}</p>
      <p className="muted">It is erased permanently, with its earlier versions.</p>
    </Dialog>
  );
}
