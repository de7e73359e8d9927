import type { Tone } from './Badge.tsx';

const formatWidth = (ratio: number): string => `${Math.min(1, Math.max(0, ratio)) * 100}%`;

interface MeterProps {
  ratio: number;
  /** Drawn as a fainter bar behind `ratio`. */
  projectedRatio?: number;
  tone?: Tone;
}

/** Decorative: the same value must also appear as text. */
export const Meter = ({ ratio, projectedRatio = 0, tone = 'good' }: MeterProps) => (
  <span className={`meter ${tone}`} aria-hidden="true">
    <span className="meter-ahead" style={{ width: formatWidth(projectedRatio) }} />
    <span style={{ width: formatWidth(ratio) }} />
  </span>
);
