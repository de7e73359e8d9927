import { useState } from 'react';
import type { ApiOutput } from '../../../main/api/index.ts';
import { useReport, useSettings } from '../../api/queries.ts';
import { Badge } from '../../components/Badge.tsx';
import { Card } from '../../components/Card.tsx';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Message } from '../../components/Message.tsx';
import { buildRouteUrl, useRoute } from '../../components/navigation.ts';
import { Page, type PageEntry, QueryResult } from '../../components/Page.tsx';
import { SettingRow, SwitchSetting } from '../../components/Setting.tsx';
import { AddMemoryDialog } from './dialogs.tsx';
import { MemoryList } from './MemoryList.tsx';
import { SaveReport } from './SaveReport.tsx';

export const memoryPage: PageEntry = {
  path: 'memory',
  title: 'Memory',
  icon: 'M4 2h8v12l-4-3-4 3Z',
  View: MemoryPage,
};

function MemoryPage() {
  const query = useReport('GET /control/memory');
  const { item } = useRoute();
  const [isAdding, setAdding] = useState(false);
  const [lastSave, setLastSave] = useState<ApiOutput<'POST /control/memory'>>();
  const projects = query.data?.projects ?? [];
  const project = projects.find(({ id }) => id === item) ?? projects[0];
  const picker = project && (
    <select
      aria-label="Project"
      value={project.id}
      onChange={({ target }) => location.assign(buildRouteUrl('memory', target.value))}
    >
      {projects.map(({ id, folder, count }) => (
        <option key={id} value={id}>
          {folder} ({count})
        </option>
      ))}
    </select>
  );
  const actions = (
    <>
      {picker}
      <button type="button" className="button primary" disabled={!query.data} onClick={() => setAdding(true)}>
        Add a fact
      </button>
    </>
  );
  function showSaveResult(result: NonNullable<typeof lastSave>): void {
    setLastSave(result);
    location.replace(buildRouteUrl('memory', result.project));
  }
  return (
    <Page title="Memory" actions={actions}>
      <p className="muted">Facts that your agents share within a project, such as decisions and commands that work.</p>
      <QueryResult query={query}>
        {({ byMeaning }) => (
          <>
            {lastSave && lastSave.project === project?.id && (
              <SaveReport key={lastSave.memory.updatedAt} result={lastSave} onClose={() => setLastSave(undefined)} />
            )}
            <MemorySettings byMeaning={byMeaning} />
            {project ? <MemoryList key={project.id} project={project} /> : <NoMemories />}
          </>
        )}
      </QueryResult>
      {isAdding && (
        <AddMemoryDialog
          projects={projects}
          directory={project?.folder}
          onSave={showSaveResult}
          onClose={() => setAdding(false)}
        />
      )}
    </Page>
  );
}

const MemorySettings = ({ byMeaning }: { byMeaning: boolean }) => (
  <Card title="Setup">
    <SwitchSetting
      name="memory"
      label="Give agents the memory tools"
      help="From their next start, they can save facts and search those of their own project. Headroom never adds a fact to a request by itself."
      value={useSettings().data?.settings.memory ?? false}
    />
    <SettingRow
      label="Search"
      help={
        !byMeaning && (
          <Message text="To also search by meaning, download a small local model: run `headroom models install`." />
        )
      }
    >
      <Badge tone={byMeaning ? 'good' : 'plain'}>{byMeaning ? 'By keyword and meaning' : 'By keyword only'}</Badge>
    </SettingRow>
  </Card>
);

const NoMemories = () => (
  <div className="card">
    <EmptyState title="No memories yet">
      <p>Add a fact here, or switch the tools on and ask an agent to remember something.</p>
    </EmptyState>
  </div>
);
