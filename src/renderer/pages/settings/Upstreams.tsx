import { type SubmitEvent, useState } from 'react';
import type { Settings } from '../../../main/api/index.ts';
import { callRoute } from '../../api/client.ts';
import { useAction, useReport } from '../../api/queries.ts';
import { Card } from '../../components/Card.tsx';
import { SettingRow, TextSetting } from '../../components/Setting.tsx';

const NAME_PATTERN = /^[\w.-]+$/;

export function UpstreamsSection({ settings: { upstream, upstreams } }: { settings: Settings }) {
  const agentNames = new Map(Object.entries(useReport('GET /control/agents').data?.upstreamUsers ?? {}));
  return (
    <>
      <Card
        title="Where requests go"
        aside="Your agents' API keys are forwarded with them. Empty a field to reset or remove it"
      >
        {Object.entries(upstreams).map(([name, url]) => (
          <TextSetting
            key={name}
            name={`upstreams.${name}`}
            label={name}
            help={agentNames.has(name) && `The gateway of ${agentNames.get(name)}, added when it was switched on.`}
            value={url}
          />
        ))}
        <AddUpstreamForm existingNames={Object.keys(upstreams)} />
      </Card>
      <div className="card">
        <TextSetting
          name="upstream"
          label="One URL for every provider"
          help="For a gateway such as LiteLLM. Requests go there instead of to each provider’s URL above."
          value={upstream}
        />
      </div>
    </>
  );
}

function AddUpstreamForm({ existingNames }: { existingNames: string[] }) {
  const [name, setName] = useState('');
  const addition = useAction(async (text: string) => {
    const existingName = existingNames.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
    if (existingName) throw new Error(`${existingName} is already listed. Change its URL above, or use another name.`);
    if (!NAME_PATTERN.test(name)) throw new Error('Enter a name with only letters, digits, dots, _ and -.');
    await callRoute('PATCH /control/settings', { key: `upstreams.${name}`, text });
  });
  function submitForm(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    addition.mutate(String(new FormData(form).get('url')), { onSuccess: () => form.reset() });
  }
  const help = (
    <>
      A client uses it with the base URL <code>{`${location.origin}/u/${name || 'NAME'}`}</code>
    </>
  );
  return (
    <SettingRow label="Add a provider" help={help} change={addition}>
      <form className="field" onSubmit={submitForm} onChange={addition.reset} onReset={() => setName('')}>
        <input
          className="name"
          aria-label="Name"
          placeholder="Name"
          required
          onChange={({ target }) => setName(target.value.trim())}
        />
        <input name="url" aria-label="URL" placeholder="URL" required spellCheck={false} />
        <button type="submit" className="button">
          Add
        </button>
      </form>
    </SettingRow>
  );
}
