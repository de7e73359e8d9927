import type { ReactNode } from 'react';
import { Term } from './Term.tsx';

interface DescriptionListProps {
  entries: Record<string, ReactNode>;
  /** Tooltips, by the name of the entry. */
  explanations?: Record<string, string>;
}

export const DescriptionList = ({ entries, explanations = {} }: DescriptionListProps) => (
  <dl className="facts">
    {Object.entries(entries).map(([name, value]) => (
      <div key={name}>
        <dt>{explanations[name] ? <Term explanation={explanations[name]}>{name}</Term> : name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);
