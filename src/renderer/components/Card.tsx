import { type ReactNode, useId } from 'react';

interface CardProps {
  title: string;
  /** Beside the title: a remark, or a control. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Card({ title, aside, children }: CardProps) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-head">
        <h2 id={id}>{title}</h2>
        {aside && <div className="row muted">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

export const Stats = ({ children }: { children: ReactNode }) => <dl className="card stats">{children}</dl>;

interface StatProps {
  label: ReactNode;
  value: string;
  note: ReactNode;
  tone?: 'good' | 'bad';
}

export function Stat({ label, value, note, tone }: StatProps) {
  return (
    <div className="stat">
      <dt>{label}</dt>
      <dd className={`stat-value ${tone ?? ''}`}>{value}</dd>
      <dd className="muted">{note}</dd>
    </div>
  );
}
