export const formatGroupedInteger = (count: number): string => count.toLocaleString('en-US');
export const formatTerminalPercent = (ratio: number): string => `${(ratio * 100).toFixed(1)}%`;
export const formatTerminalCount = (count: number, noun: string): string =>
  `${formatGroupedInteger(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatTerminalUsd(usd: number | null | undefined, decimalCount?: number): string {
  if (usd === undefined || usd === null) return 'unpriced';
  return `${usd < 0 ? '-' : ''}$${Math.abs(usd).toFixed(decimalCount ?? (usd !== 0 && Math.abs(usd) < 1 ? 4 : 2))}`;
}
