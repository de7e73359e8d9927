import { countByFrequency } from '../../util/collections.ts';
import { isBlankCell } from './cells.ts';
import { type ColumnProfile, isMetricColumn } from './profile.ts';
import { computeMoments, findExtremeIndexes } from './statistics.ts';
import { decayWeight, ESSENTIAL_WEIGHT, type RowPick } from './types.ts';

const OUTLIER_SIGMAS = 2;
/** Values beyond this are essential, like the minimum and the maximum. */
const MAX_WEIGHTED_SIGMAS = 6;
const OUTLIER_WEIGHTS = { time: 5, low: 3, high: 4, perSigma: 0.5 };
/** This many of the highest and lowest values are picked even within `OUTLIER_SIGMAS`. */
const EXTREME_VALUE_COUNT = 10;
const MAX_OUTLIERS = 40;

const START_TIME_LABEL = /\b(start|started|begin)\b/;
const END_TIME_LABEL = /\b(end|ended|finish|finished|completed|completion|stop)\b/;

const MAX_EXCEPTIONS = 25;
const MAX_EXCEPTION_RATIO = 0.12;
/** The search for unexplained zeros compares pairs of columns. */
const MAX_COMPARED_COLUMNS = 12;

/** Picks the extreme values and those beyond `OUTLIER_SIGMAS`. For timestamps, picks the newest and the oldest. */
export function pickOutliers(profile: ColumnProfile): RowPick[] {
  const { column, numbers, isTime } = profile;
  if (!numbers || !(isTime || isMetricColumn(profile))) return [];
  const { mean, sigma } = computeMoments(numbers);
  if (!(sigma > 0)) return [];
  return [1, -1].flatMap((direction) => {
    const topIndexes = findExtremeIndexes(numbers, direction, isTime ? 2 : MAX_OUTLIERS);
    const cutoffValue = numbers[topIndexes.at(-1) ?? 0];
    return topIndexes.flatMap((index, rank) => {
      const sigmas = (direction * ((numbers[index] ?? 0) - mean)) / sigma;
      // A minimum or maximum that many records share does not distinguish any of them.
      const isTiedAtCutoff = topIndexes.length === MAX_OUTLIERS && numbers[index] === cutoffValue;
      if (sigmas <= 0 || (sigmas <= OUTLIER_SIGMAS && (rank >= EXTREME_VALUE_COUNT || isTiedAtCutoff))) return [];
      const baseWeight =
        (direction > 0 ? OUTLIER_WEIGHTS.high : OUTLIER_WEIGHTS.low) +
        Math.min(sigmas, MAX_WEIGHTED_SIGMAS) * OUTLIER_WEIGHTS.perSigma;
      const isEssential = (rank === 0 && !isTime) || sigmas > MAX_WEIGHTED_SIGMAS;
      const weight =
        (isEssential ? ESSENTIAL_WEIGHT : 0) + decayWeight(isTime ? OUTLIER_WEIGHTS.time : baseWeight, rank, 4);
      return { row: column.rows[index] ?? 0, reason: sigmas > OUTLIER_SIGMAS ? 'outlier' : 'extreme', weight, column };
    });
  });
}

/** Picks duration outliers among records that have a start time and an end time, such as spans, jobs or test runs. */
export function pickDurationOutliers(profiles: readonly ColumnProfile[]): RowPick[] {
  const [start, end] = [START_TIME_LABEL, END_TIME_LABEL].map((pattern) =>
    profiles.find(({ label, numbers }) => numbers && pattern.test(label)),
  );
  if (!start || !end) return [];
  const startTimesByRow = new Map(start.column.rows.map((row, index) => [row, start.numbers?.[index]]));
  const numbers = end.numbers?.map(
    (time, index) => time - (startTimesByRow.get(end.column.rows[index] ?? 0) ?? Number.NaN),
  );
  return pickOutliers({ ...end, label: 'duration', isTime: false, numbers });
}

/** Picks the zeros, the negative values and the unreadable cells of a numeric column, where they are exceptions. */
export function pickExceptionalNumbers(profile: ColumnProfile): RowPick[] {
  const { column, numbers } = profile;
  if (!numbers) return [];
  const pickMatches = (reason: string, isMatch: (value: number, cell: string) => boolean): RowPick[] => {
    const rows = column.rows.filter((_, index) => isMatch(numbers[index] ?? 0, column.cells[index] ?? ''));
    if (rows.length > Math.max(1, numbers.length * MAX_EXCEPTION_RATIO)) return [];
    // Too many to show all of them: a few serve as examples, and the summary covers the rest.
    const weight = rows.length > MAX_EXCEPTIONS ? OUTLIER_WEIGHTS.high : ESSENTIAL_WEIGHT;
    return rows.slice(0, MAX_EXCEPTIONS).map((row) => ({ row, reason, weight, column }));
  };
  const unreadablePicks = pickMatches('unreadable', (value, cell) => Number.isNaN(value) && !isBlankCell(cell));
  if (!isMetricColumn(profile)) return unreadablePicks;
  const zeroPicks = pickMatches('zero', (value) => value === 0);
  const hasOmittedZeros = numbers.filter((value) => value === 0).length > zeroPicks.length;
  return [
    ...unreadablePicks,
    ...zeroPicks,
    ...pickMatches('negative', (value) => value < 0),
    ...(hasOmittedZeros ? pickLowestNonZero(column, numbers) : []),
  ];
}

/**
 * Where zeros are common, another column usually explains them: a directory has no size, and a skipped test no duration.
 * Picks the few zeros that lack that explanation, such as an empty file among the directories.
 */
export function pickUnexplainedZeros(profiles: readonly ColumnProfile[], rowCount: number): RowPick[] {
  const textProfiles = profiles
    .filter(({ numbers, column }) => !numbers && column.rows.length === rowCount)
    .slice(0, MAX_COMPARED_COLUMNS);
  const metricProfiles = profiles.filter((profile) => isMetricColumn(profile) && profile.numbers?.includes(0));
  return metricProfiles.slice(0, MAX_COMPARED_COLUMNS).flatMap(({ column, numbers }) => {
    const zeroRows = column.rows.filter((_, index) => numbers?.[index] === 0);
    return textProfiles.flatMap(({ column: { cells }, categories }) => {
      // A name has no category, but its last character can state a type, as in "src/".
      const getTrait = (row: number) => (categories ? cells[row] : cells[row]?.at(-1));
      const [[trait, zeroCount] = ['', 0]] = countByFrequency(zeroRows.map(getTrait));
      const exceptionRows = zeroRows.filter((row) => getTrait(row) !== trait);
      if (
        exceptionRows.length === 0 ||
        exceptionRows.length > Math.min(MAX_EXCEPTIONS, zeroCount * MAX_EXCEPTION_RATIO)
      )
        return [];
      const traitCount = column.rows.filter((row) => getTrait(row) === trait).length;
      if (traitCount - zeroCount > traitCount * MAX_EXCEPTION_RATIO) return [];
      return exceptionRows.map((row) => ({ row, reason: 'zero', weight: 2 * ESSENTIAL_WEIGHT, column }));
    });
  });
}

/** Zero often means "nothing happened", so a range that starts at 0 does not tell how low the other values go. */
function pickLowestNonZero(column: ColumnProfile['column'], numbers: Float64Array): RowPick[] {
  const positiveNumbers = numbers.map((value) => (value > 0 ? value : Number.POSITIVE_INFINITY));
  const indexes = findExtremeIndexes(positiveNumbers, -1, 1);
  return indexes.map((index) => ({
    row: column.rows[index] ?? 0,
    reason: 'extreme',
    weight: ESSENTIAL_WEIGHT,
    column,
  }));
}
