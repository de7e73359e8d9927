import type { Settings } from '../../../main/api/index.ts';
import { useAbout } from '../../api/queries.ts';
import { Card } from '../../components/Card.tsx';
import { ChoiceSetting, SettingRow, SwitchSetting, TextSetting } from '../../components/Setting.tsx';

const LEVELS: Record<Settings['level'], [label: string, help: string]> = {
  observe: ['Observe', 'Changes nothing, and reports what would have been saved.'],
  lossless: ['Lossless', 'Writes the same information with fewer tokens, and omits nothing.'],
  balanced: [
    'Balanced',
    'Shortens formatting, and omits repetitive output, which the model can retrieve. Code and documents keep every line.',
  ],
  aggressive: ['Aggressive', 'Also reduces source files to outlines, and omits more of the rest.'],
};

/** An entry that contains a separator can only be written as JSON. */
const formatExclusions = (exclusions: string[]): string =>
  exclusions.some((entry) => /[,;\n]/.test(entry)) ? JSON.stringify(exclusions) : exclusions.join(', ');

export const GeneralSection = ({ settings }: { settings: Settings }) => (
  <>
    <Card title="Compression" aside="A change applies to new tool results">
      <ChoiceSetting name="level" label="Level" choices={LEVELS} value={settings.level} />
      <SwitchSetting
        name="images"
        label="Shrink images in tool results"
        help="Scales them down, or turns a terminal screenshot into text, in a second or two each. Images that you attach and computer-use screenshots stay as they are."
        value={settings.images}
      />
      <TextSetting
        name="neverTouch"
        label="Never compress"
        help={
          <>
            Tools, commands and paths, such as <code>WebFetch, command:terraform plan, path:fixtures/</code>
          </>
        }
        value={formatExclusions(settings.neverTouch)}
      />
      {Object.entries(settings.neverTouchByProject).map(([project, exclusions]) => (
        <TextSetting
          key={project}
          name={`neverTouchByProject.${project}`}
          label={`Never compress in ${project}`}
          value={formatExclusions(exclusions)}
        />
      ))}
    </Card>
    <Card title="Desktop app">
      <SwitchSetting name="startAtLogin" label="Open the app at login" value={settings.startAtLogin} />
      <SwitchSetting name="quotaNotices" label="Notify me near a subscription limit" value={settings.quotaNotices} />
    </Card>
  </>
);

const formatDays = (dayCount: number): string => `${dayCount} ${dayCount === 1 ? 'day' : 'days'}`;
const formatMegabytes = (size: number): string => (size % 1024 === 0 ? `${size / 1024} GB` : `${size} MB`);

export const StorageSection = ({ settings: { retention } }: { settings: Settings }) => (
  <Card title="What Headroom stores" aside="Lowering a limit deletes what exceeds it at once">
    <TextSetting
      short
      name="retention.originalDays"
      label="Keep originals for"
      help="The full text of each compressed tool result, counted from its last use. The model can retrieve it until then."
      value={formatDays(retention.originalDays)}
    />
    <TextSetting
      short
      name="retention.formDays"
      label="Keep compressed results for"
      help="The text that the model received. If you resume a conversation after that, its old results are sent in full."
      value={formatDays(retention.formDays)}
    />
    <TextSetting
      short
      name="retention.maxMegabytes"
      label="Maximum size"
      help="Above it, what was used least recently is deleted first."
      value={formatMegabytes(retention.maxMegabytes)}
    />
    <SettingRow label="Data directory" help={<code>{useAbout().data?.folder}</code>} />
  </Card>
);
