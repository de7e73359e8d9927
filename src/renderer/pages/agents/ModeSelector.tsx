import type { WrapMode, WrapModeChoice } from '../../../main/api/index.ts';
import { Message } from '../../components/Message.tsx';
import { Notice } from '../../components/Notice.tsx';

export const MODE_LABELS: Record<WrapMode, string> = { plugin: 'Plugin', proxy: 'Proxy' };

interface ModeSelectorProps {
  choice: WrapModeChoice;
  selectedMode: WrapMode;
  onSelect(mode: WrapMode): void;
}

export function ModeSelector({ choice, selectedMode, onSelect }: ModeSelectorProps) {
  // `reason` is a drawback of the proxy, so it concerns nobody who has selected the plugin.
  const warning = choice.problem ?? (choice.mode === 'proxy' && choice.reason);
  return (
    <>
      <fieldset className="modes">
        <legend>How it connects</legend>
        {(Object.keys(MODE_LABELS) as WrapMode[]).map((mode) => (
          <label key={mode}>
            <input type="radio" name="mode" checked={mode === selectedMode} onChange={() => onSelect(mode)} />
            <strong>{MODE_LABELS[mode]}</strong>
            <span className="muted">{choice.summaries[mode]}</span>
          </label>
        ))}
      </fieldset>
      {warning && (
        <Notice tone="warn">
          <Message text={warning} />
        </Notice>
      )}
    </>
  );
}
