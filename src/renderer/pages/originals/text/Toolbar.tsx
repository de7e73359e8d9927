import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from 'react';
import { formatInteger } from '../../../../core/util/format.ts';
import { Icon } from '../../../components/Icon.tsx';
import { Switch } from '../../../components/Switch.tsx';

/** What the views of an original share. */
export interface ViewOptions {
  viewSelector: ReactNode;
  term: string;
  setTerm(term: string): void;
  /** The pattern of `term`. In a large text it lags behind, so that typing does not wait for the search. */
  pattern: RegExp | undefined;
}

interface MatchNavigation<Match> {
  matchCount: number;
  /** The index of `current`. */
  position: number;
  current: Match | undefined;
  movePosition(direction: 1 | -1): void;
}

/** Steps through `matches` cyclically, and returns to the first whenever they change. */
export function useMatchNavigation<Match>(matches: readonly Match[]): MatchNavigation<Match> {
  const [last, setLast] = useState({ matches, position: 0 });
  const position = last.matches === matches ? last.position : 0;
  const movePosition = (direction: 1 | -1): void =>
    setLast({ matches, position: (position + direction + matches.length) % matches.length || 0 });
  return { matchCount: matches.length, position, current: matches[position], movePosition };
}

const ARROWS = [
  ['Previous match', -1, 'M4 10l4-4 4 4'],
  ['Next match', 1, 'M4 6l4 4 4-4'],
] as const;

interface ToolbarProps {
  viewOptions: ViewOptions;
  navigation: MatchNavigation<unknown>;
  /** The controls of one view. */
  children: ReactNode;
}

export function Toolbar({ viewOptions, navigation: { matchCount, position, movePosition }, children }: ToolbarProps) {
  const input = useFindShortcut();
  return (
    <div className="row viewer-toolbar">
      {viewOptions.viewSelector}
      {children}
      <span className="finder">
        <span className="muted" role="status">
          {viewOptions.pattern &&
            (matchCount > 0 ? `${formatInteger(position + 1)} of ${formatInteger(matchCount)}` : 'No matches')}
        </span>
        <input
          ref={input}
          type="search"
          aria-label="Find in this original"
          placeholder="Find"
          maxLength={200}
          value={viewOptions.term}
          onChange={({ target }) => viewOptions.setTerm(target.value)}
          onKeyDown={({ key, shiftKey }) => key === 'Enter' && movePosition(shiftKey ? -1 : 1)}
        />
        {ARROWS.map(([name, direction, icon]) => (
          <button
            key={name}
            type="button"
            className="button square"
            aria-label={name}
            disabled={matchCount === 0}
            onClick={() => movePosition(direction)}
          >
            <Icon path={icon} />
          </button>
        ))}
      </span>
    </div>
  );
}

/** The browser's own search sees only the rows in view, so its shortcut focuses the returned input instead. */
function useFindShortcut() {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function handleKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'f' || !(event.ctrlKey || event.metaKey) || document.activeElement === input.current) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    addEventListener('keydown', handleKeyDown);
    return () => removeEventListener('keydown', handleKeyDown);
  }, []);
  return input;
}

export const LabeledSwitch = (props: ComponentProps<typeof Switch>) => (
  <span className="row">
    <Switch {...props} />
    {props.label}
  </span>
);
