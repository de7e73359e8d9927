import type { AgentDiagnosis } from '../../../main/api/index.ts';
import type { Tone } from '../../components/Badge.tsx';
import { Message } from '../../components/Message.tsx';
import { Notice } from '../../components/Notice.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';

export const TONE_BY_STATE: Record<AgentDiagnosis['state'], Tone> = {
  off: 'plain',
  routed: 'good',
  waiting: 'plain',
  'not-routed': 'warn',
  failing: 'bad',
};

/** Shows the cause of a state with its repair. `onReapply` opens the preview of a new wrap. */
export function Diagnosis({ diagnosis, onReapply }: { diagnosis: AgentDiagnosis; onReapply?(): void }) {
  const { state, cause, repair } = diagnosis;
  if (!cause) return null;
  // The Repair button replaces a command.
  const instruction = repair?.action === 'reapply' && repair.instruction.includes('`') ? '' : repair?.instruction;
  return (
    <Notice tone={TONE_BY_STATE[state]}>
      <Message text={`${cause} ${instruction ?? ''}`} />{' '}
      {repair?.action === 'reapply' && (
        <button type="button" className="button" onClick={onReapply}>
          Repair
        </button>
      )}
      {repair?.action === 'settings' && <a href={buildRouteUrl('settings', 'providers')}>Open the provider settings</a>}
      {repair?.action === 'requests' && <a href={buildRouteUrl('requests')}>Open the requests</a>}
    </Notice>
  );
}
