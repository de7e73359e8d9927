import { InvalidArgumentError, Option } from 'commander';
import { LEVELS } from '../../core/compress/types.ts';
import { PERIODS } from '../../core/ledger/report-types.ts';

export const createLevelOption = (): Option => new Option('--level <level>', 'the compression level').choices(LEVELS);

export const createPeriodOption = (): Option =>
  new Option('-p, --period <period>', 'calendar days, today included').choices(PERIODS).default('all');

export function parsePositiveInteger(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a positive integer.');
}
