import type { Settings } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';
import { Message } from '../../components/Message.tsx';
import { SwitchSetting, TextSetting } from '../../components/Setting.tsx';
import { TelemetryCard } from './Telemetry.tsx';

export const PrivacySection = ({ settings: { offline, updates, traces } }: { settings: Settings }) => (
  <>
    <Card title="Network">
      <SwitchSetting
        name="offline"
        label="Offline mode"
        help="Only your agents’ own requests leave this machine, whatever the switches below say."
        value={offline}
      />
    </Card>
    <TelemetryCard />
    <Card title="Traces" aside="For Langfuse or another OpenTelemetry service">
      <SwitchSetting
        name="traces.enabled"
        label="Send traces"
        help="One for each request: the model, the agent, times and token counts."
        value={traces.enabled}
      />
      <TextSetting
        name="traces.endpoint"
        label="Trace collector URL"
        help="Without one, no trace is sent."
        value={traces.endpoint}
      />
      <SwitchSetting
        name="traces.content"
        label="Include content"
        help="Adds your prompts and the tool results, with any secret in them."
        value={traces.content}
      />
    </Card>
    <Card title="Updates and downloads">
      <SwitchSetting
        name="updates.check"
        label="Check for updates"
        help={
          updates.feed ? 'The desktop app looks for a newer version.' : 'Nothing is checked until you set a feed URL.'
        }
        value={updates.check}
      />
      <TextSetting name="updates.feed" label="Update feed URL" value={updates.feed} />
      <p className="footnote">
        <Message text="The optional search model is downloaded only when you run `headroom models install`." />
      </p>
    </Card>
  </>
);
