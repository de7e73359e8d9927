import { useId } from 'react';

interface RadioGroupProps<Value extends string> {
  label: string;
  /** The label of each value. */
  options: Partial<Record<Value, string>>;
  value: Value;
  disabled?: boolean;
  onChange(value: NoInfer<Value>): void;
}

/** Radio buttons in a row, so the arrow keys move between them. */
export function RadioGroup<Value extends string>({
  label,
  options,
  value,
  disabled,
  onChange,
}: RadioGroupProps<Value>) {
  const group = useId();
  return (
    <fieldset className="choice" aria-label={label} disabled={disabled}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="radio" name={group} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </fieldset>
  );
}
