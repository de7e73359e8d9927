import { useState } from 'react';

const CONFIRMATION_DURATION_MS = 1500;

export function CopyButton({ text }: { text: string }) {
  const [outcome, setOutcome] = useState<string>();
  async function copyText(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // A gateway's page over plain HTTP has no clipboard at all.
      setOutcome('Not allowed');
    }
    setTimeout(() => setOutcome(undefined), CONFIRMATION_DURATION_MS);
  }
  return (
    <button type="button" className="button" onClick={copyText} aria-live="polite">
      {outcome ?? 'Copy'}
    </button>
  );
}

/** A shell command with a copy button. */
export const CopyableCommand = ({ text }: { text: string }) => (
  <div className="command">
    <code>{text}</code>
    <CopyButton text={text} />
  </div>
);
