import { useState } from 'react';

interface TextFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  /** Sized for a number. */
  short?: boolean;
  disabled?: boolean;
  invalid?: boolean;
  onEdit(): void;
  /** Calls `onSuccess` once the text is saved, and `value` reflects it. */
  onSave(text: string, onSuccess: () => void): void;
}

/** Shows a Save button while its text differs from `value`. Escape discards the edit. */
export function TextField({ label, value, placeholder, short, disabled, invalid, onEdit, onSave }: TextFieldProps) {
  const [draft, setDraft] = useState<string>();
  const text = draft ?? value;
  function editText(newText: string | undefined): void {
    setDraft(newText);
    onEdit();
  }
  return (
    <form
      className={short ? 'field short' : 'field'}
      onSubmit={(event) => {
        event.preventDefault();
        onSave(text.trim(), () => setDraft(undefined));
      }}
    >
      <input
        aria-label={label}
        aria-invalid={invalid}
        value={text}
        placeholder={placeholder}
        disabled={disabled}
        spellCheck={false}
        onChange={({ target }) => editText(target.value)}
        onKeyDown={({ key }) => key === 'Escape' && editText(undefined)}
      />
      {text.trim() !== value && (
        <button type="submit" className="button primary">
          Save
        </button>
      )}
    </form>
  );
}
