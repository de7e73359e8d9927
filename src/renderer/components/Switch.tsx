interface SwitchProps {
  label: string;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

export const Switch = ({ label, checked, disabled, onChange }: SwitchProps) => (
  <button
    type="button"
    className="switch"
    role="switch"
    aria-label={label}
    aria-checked={checked}
    disabled={disabled}
    onClick={() => onChange(!checked)}
  />
);
