import { useState } from 'react';
import { callRoute } from '../../api/client.ts';
import { useAbout, useAction, useSettings } from '../../api/queries.ts';
import { Dialog } from '../../components/Dialog.tsx';
import { Notice } from '../../components/Notice.tsx';
import { buildRouteUrl } from '../../components/navigation.ts';
import { type ExclusionSuggestion, suggestExclusion } from './exclusion.ts';

const PATTERN_HELP = {
  command: 'It covers every command that starts with these words, so shorten it to cover more.',
  file: 'It covers every call that names this path, or anything below it.',
  tool: 'It covers every call of this tool.',
};

/** Offers to exclude the tool call that `label` describes from compression. A tenant cannot change settings. */
export function ExcludeButton({ label }: { label: string }) {
  const about = useAbout().data;
  const suggestion = suggestExclusion(label);
  return about && !about.tenant && suggestion && <ExclusionControl {...suggestion} />;
}

function ExclusionControl({ subject, entry: suggestedEntry }: ExclusionSuggestion) {
  const report = useSettings().data;
  const [isOpen, setOpen] = useState(false);
  const [draft, setDraft] = useState(suggestedEntry);
  const entry = draft.trim();
  const exclusions = report?.settings.neverTouch ?? [];
  const saveExclusions = (value: string[]) => callRoute('PATCH /control/settings', { key: 'neverTouch', value });
  const action = useAction(() => saveExclusions([...new Set([...exclusions, entry])]));
  const isOverridden = report?.overridden.includes('neverTouch');
  if (!report) return null;
  return (
    <>
      {!isOpen && exclusions.includes(entry) ? (
        <span role="status">
          Excluded from now on, in <a href={buildRouteUrl('settings')}>Settings</a>
        </span>
      ) : (
        <button type="button" className="button" onClick={() => setOpen(true)}>
          Never compress this {subject}
        </button>
      )}
      {isOpen && (
        <Dialog
          title={`Never compress this ${subject}?`}
          confirm={{ label: 'Exclude', action, ready: entry !== '' && !isOverridden }}
          onClose={() => setOpen(false)}
        >
          <p>This pattern is added to the exclusions in Settings, for all projects.</p>
          <input
            aria-label="Pattern"
            spellCheck={false}
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
          />
          <p className="muted">
            {PATTERN_HELP[subject]} Letter case is ignored, and <code>*</code> matches any text. Results that were
            already sent stay compressed, so that running conversations keep their prompt cache.
          </p>
          {isOverridden && (
            <Notice tone="warn">
              The service was started with a flag or an environment variable that sets the exclusions. Add the pattern
              there.
            </Notice>
          )}
        </Dialog>
      )}
    </>
  );
}
