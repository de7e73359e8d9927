import { type ColumnProfile, isMetricColumn } from './profile.ts';
import { computeMedian, computeMoments, findExtremeIndexes } from './statistics.ts';
import { decayWeight, ESSENTIAL_WEIGHT, type RowPick } from './types.ts';

const MIN_SERIES_LENGTH = 12;
const CHANGE_WEIGHT = 5;

const MAX_SEQUENCE_BREAKS = 10;
/** In a regular sequence, at least this ratio of the steps is within half a step of the median. */
const MIN_REGULAR_STEP_RATIO = 0.9;
/** In an irregular sequence, a gap is this many standard deviations above the mean step. */
const IRREGULAR_GAP_SIGMAS = 6;

const MAX_TURNS = 6;
/** A series is a trend if its steps vary less than this, relative to its values. Independent noise has 1.4. */
const MAX_TREND_ROUGHNESS = 0.5;
const TURN_THRESHOLD = { sigmas: 0.1, noiseMultiple: 6 };

const MAX_LEVEL_SHIFTS = 4;
const MAX_WINDOW_SIZE = 20;
/** A level shift must exceed this multiple of the mean absolute difference between adjacent values. */
const MIN_SHIFT_TO_NOISE_RATIO = 3;

const MAX_VALUE_RUNS = 8;

/** Picks the rows at which a series changes: breaks in a sequence, level shifts, and turns of a trend. */
export function pickChangePoints({ column, ...profile }: ColumnProfile): RowPick[] {
  const numbers = profile.numbers?.filter((value) => !Number.isNaN(value));
  if (!numbers || numbers.length < MIN_SERIES_LENGTH) return [];
  const rows = column.rows.filter((_, index) => !Number.isNaN(profile.numbers?.[index]));
  const steps = numbers.subarray(1).map((value, index) => value - (numbers[index] ?? 0));
  const createPicks = (indexes: number[], reason: string, offsets: number[]) =>
    indexes.flatMap((index, rank) =>
      offsets.map((offset) => ({
        row: rows[index + offset] ?? 0,
        reason,
        weight: ESSENTIAL_WEIGHT + decayWeight(CHANGE_WEIGHT, rank, 3),
        column,
      })),
    );

  const isMetric = isMetricColumn({ column, ...profile });
  const irregularSteps = findIrregularSteps(steps);
  if (irregularSteps) return createPicks(irregularSteps, 'sequence gap', [0, 1]);
  if (!isMetric) return createPicks(findLongSteps(steps), 'sequence gap', [0, 1]);
  const isTrend = computeMoments(steps).sigma < computeMoments(numbers).sigma * MAX_TREND_ROUGHNESS;
  return [
    ...createPicks(findLongSteps(steps), 'sequence gap', [0, 1]),
    ...createPicks(isTrend ? findTurns(numbers, steps) : [], 'turn', [0]),
    ...createPicks(findLevelShifts(numbers, steps), 'change', [-1, 0]),
  ];
}

/** Picks the rows on both sides of each change in a column that has only a few long runs, such as a version. */
export function pickValueChanges({ column, categories }: ColumnProfile): RowPick[] {
  const { rows, cells } = column;
  if (!categories || categories.size > MAX_VALUE_RUNS || cells.length < MIN_SERIES_LENGTH) return [];
  const picks: RowPick[] = [];
  for (let index = 1; index < cells.length; index++) {
    if (cells[index] === cells[index - 1]) continue;
    if (picks.length >= 2 * MAX_VALUE_RUNS) return [];
    // A single deviating row is a rare value, whose neighbors add nothing.
    const isRunBoundary = cells[index] === cells[index + 1] && cells[index - 1] === cells[index - 2];
    for (const row of rows.slice(index - 1, index + 1))
      picks.push({ row, reason: 'change', weight: isRunBoundary ? ESSENTIAL_WEIGHT : 0, column });
  }
  return picks;
}

/** Finds skipped, repeated and reversed steps. Returns `undefined` if `steps` are not those of a regular sequence. */
function findIrregularSteps(steps: Float64Array): number[] | undefined {
  const median = computeMedian(steps);
  const deviations = steps.map((step) => Math.abs(step / median - 1));
  const irregularCount = deviations.reduce((count, deviation) => count + Number(!(deviation <= 0.5)), 0);
  if (irregularCount > Math.max(1, steps.length * (1 - MIN_REGULAR_STEP_RATIO))) return undefined;
  return findExtremeIndexes(deviations, 1, Math.min(irregularCount, MAX_SEQUENCE_BREAKS));
}

/** Finds the exceptionally long steps of a monotonic series, such as a silence between timestamps. */
function findLongSteps(steps: Float64Array): number[] {
  if (steps.some((step) => step > 0) && steps.some((step) => step < 0)) return [];
  const lengths = steps.map(Math.abs);
  const { mean, sigma } = computeMoments(lengths);
  return findExtremeIndexes(lengths, 1, MAX_LEVEL_SHIFTS).filter(
    (index) => (lengths[index] ?? 0) > mean + IRREGULAR_GAP_SIGMAS * sigma,
  );
}

/** Finds the points that straight lines between the other kept points would miss the most (Douglas-Peucker). */
function findTurns(numbers: Float64Array, steps: Float64Array): number[] {
  const noise = computeMedian(steps.subarray(1).map((step, index) => Math.abs(step - (steps[index] ?? 0)))) / 2;
  const threshold = Math.max(
    computeMoments(numbers).sigma * TURN_THRESHOLD.sigmas,
    noise * TURN_THRESHOLD.noiseMultiple,
  );
  const turns: number[] = [];
  const distances = new Float64Array(numbers.length);
  const updateDistances = (from: number, to: number) => {
    const [first = 0, last = 0] = [numbers[from], numbers[to]];
    for (let index = from; index <= to; index++)
      distances[index] = Math.abs((numbers[index] ?? 0) - first - ((last - first) * (index - from)) / (to - from));
  };
  updateDistances(0, numbers.length - 1);
  while (turns.length < MAX_TURNS) {
    const [turn = 0] = findExtremeIndexes(distances, 1, 1);
    if (!((distances[turn] ?? 0) > threshold)) break;
    updateDistances(Math.max(0, ...turns.filter((index) => index < turn)), turn);
    updateDistances(turn, Math.min(numbers.length - 1, ...turns.filter((index) => index > turn)));
    turns.push(turn);
  }
  return turns;
}

/** Finds level shifts by comparing the mean of the window before each index with that of the window after it. */
function findLevelShifts(numbers: Float64Array, steps: Float64Array): number[] {
  const windowSize = Math.min(MAX_WINDOW_SIZE, numbers.length >> 2);
  const noise = computeMoments(steps.map(Math.abs)).mean;
  const contrast = new Float64Array(numbers.length);
  let difference = 0;
  const getValue = (index: number) => numbers[index] ?? 0;
  for (let index = -windowSize; index <= numbers.length - windowSize; index++) {
    // A smooth slope also separates the windows, so the step at the index must take part in the shift.
    const isAbrupt = Math.abs(steps[index - 1] ?? 0) * 3 > Math.abs(difference) / windowSize;
    if (index >= windowSize && isAbrupt) contrast[index] = Math.abs(difference) / windowSize;
    difference += getValue(index + windowSize) - 2 * getValue(index) + getValue(index - windowSize);
  }
  const shiftIndexes: number[] = [];
  while (shiftIndexes.length < MAX_LEVEL_SHIFTS) {
    const [index = 0] = findExtremeIndexes(contrast, 1, 1);
    if (!((contrast[index] ?? 0) > MIN_SHIFT_TO_NOISE_RATIO * noise)) break;
    shiftIndexes.push(index);
    contrast.fill(0, Math.max(0, index - 2 * windowSize), index + 2 * windowSize);
  }
  return shiftIndexes;
}
