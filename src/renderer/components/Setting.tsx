import type { ReactNode } from 'react';
import { useSettingChange, useSettings } from '../api/queries.ts';
import { ErrorNotice } from './Notice.tsx';
import { RadioGroup } from './RadioGroup.tsx';
import { Switch } from './Switch.tsx';
import { TextField } from './TextField.tsx';

interface SettingDescription {
  label: string;
  help?: ReactNode;
}

interface SettingRowProps extends SettingDescription {
  /** The latest attempt to save, whose outcome the row reports. */
  change?: { isSuccess?: boolean; error: Error | null };
  children?: ReactNode;
}

export const SettingRow = ({ label, help, change, children }: SettingRowProps) => (
  <div className="item setting">
    <div>
      <div className="row">
        <h3>{label}</h3>
        <span role="status">{change?.isSuccess && <span className="saved good">✓ Saved</span>}</span>
      </div>
      {help && <p className="muted">{help}</p>}
    </div>
    {children}
    <ErrorNotice error={change?.error} />
  </div>
);

interface SettingProps<Value> extends SettingDescription {
  /** The dotted key in the settings file. */
  name: string;
  value: Value;
}

/** Returns the props of the key's row. Its control is disabled if a flag or a variable overrides the key. */
function useSettingRow({ name, label, help }: SettingProps<unknown>) {
  const change = useSettingChange(name);
  const disabled = useSettings().data?.overridden.includes(name) ?? false;
  const lockedHelp = (
    <>
      {help} <span className="warn">Headroom was started with a flag or a variable that sets this.</span>
    </>
  );
  return { change, disabled, row: { label, change, help: disabled ? lockedHelp : help } };
}

export function SwitchSetting(props: SettingProps<boolean>) {
  const { change, disabled, row } = useSettingRow(props);
  return (
    <SettingRow {...row}>
      <Switch
        label={props.label}
        checked={props.value}
        disabled={disabled}
        onChange={(value) => change.mutate({ value })}
      />
    </SettingRow>
  );
}

interface ChoiceSettingProps<Value extends string | number> extends Omit<SettingProps<Value>, 'help'> {
  choices: Record<Value, [label: string, help: string]>;
}

/** Shows the help of the selected choice. */
export function ChoiceSetting<Value extends string | number>({ choices, ...props }: ChoiceSettingProps<Value>) {
  const { change, disabled, row } = useSettingRow({ ...props, help: choices[props.value][1] });
  const options = Object.entries<[string, string]>(choices).map(([choice, [label]]) => [choice, label]);
  return (
    <SettingRow {...row}>
      <RadioGroup<string>
        label={props.label}
        options={Object.fromEntries(options)}
        value={String(props.value)}
        disabled={disabled}
        onChange={(text) => change.mutate({ text })}
      />
    </SettingRow>
  );
}

interface TextSettingProps extends SettingProps<string | undefined> {
  short?: boolean;
  /** Appended to a number that was typed without a unit. */
  defaultUnit?: string;
}

/** The service parses the text, as it does for `headroom config set`. Clearing the field restores the default. */
export function TextSetting({ short, defaultUnit = '', ...props }: TextSettingProps) {
  const { change, disabled, row } = useSettingRow(props);
  return (
    <SettingRow {...row}>
      <TextField
        label={props.label}
        value={props.value ?? ''}
        placeholder={short ? undefined : 'None'}
        short={short}
        disabled={disabled}
        invalid={change.isError}
        onEdit={change.reset}
        onSave={(text, onSuccess) =>
          change.mutate({ text: (/\d$/.test(text) ? text + defaultUnit : text) || undefined }, { onSuccess })
        }
      />
    </SettingRow>
  );
}
