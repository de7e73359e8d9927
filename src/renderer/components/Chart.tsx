import { Bar, BarChart, CartesianGrid, type MouseHandlerDataParam, Tooltip, XAxis, YAxis } from 'recharts';
import { formatHourMinute, formatMonthDay } from '../../core/util/format.ts';

export interface ChartSeries<Point> {
  name: string;
  /** A CSS color. */
  color: string;
  getValue(point: Point): number | null;
}

interface ChartProps<Point> {
  label: string;
  points: Point[];
  formatTime(timestamp: number): string;
  series: ChartSeries<NoInfer<Point>>[];
  format(value: number): string;
  /** Returns the URL that a click on `point` opens. */
  buildUrl(point: NoInfer<Point>): string;
}

export const STEP_FORMATTERS = { hour: formatHourMinute, day: formatMonthDay };

const AXIS = {
  axisLine: false,
  tickLine: false,
  tick: { fill: 'var(--muted)', style: { fontSize: 'var(--font-tiny)' } },
};
const TOOLTIP = { background: 'var(--surface)', border: '1px solid var(--line)', borderRadius: 6, padding: '6px 10px' };

/** Stacked bars over time. Negative values extend below the axis. */
export function Chart<Point extends { at: number }>(props: ChartProps<Point>) {
  const { label, points, formatTime, series, format, buildUrl } = props;
  const openPoint = ({ activeIndex }: MouseHandlerDataParam): void => {
    const point = points[Number(activeIndex ?? -1)];
    if (point) location.hash = buildUrl(point);
  };
  return (
    <div className="chart">
      <BarChart
        responsive
        className="plot"
        aria-label={label}
        data={points}
        stackOffset="sign"
        barCategoryGap="18%"
        style={{ cursor: 'pointer' }}
        onClick={openPoint}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="at"
          tickFormatter={(timestamp) => formatTime(timestamp)}
          minTickGap={36}
          height={26}
        />
        <YAxis {...AXIS} tickFormatter={(value) => format(value)} width="auto" />
        <Tooltip
          isAnimationActive={false}
          contentStyle={TOOLTIP}
          itemStyle={{ color: 'var(--text)', padding: 0 }}
          cursor={{ fill: 'var(--hover)' }}
          labelFormatter={(timestamp) => formatTime(Number(timestamp))}
          formatter={(value) => format(Number(value))}
        />
        {series.map(({ name, color, getValue }) => (
          <Bar
            key={name}
            name={name}
            dataKey={getValue}
            fill={color}
            stackId="all"
            maxBarSize={36}
            isAnimationActive={false}
          />
        ))}
      </BarChart>
      {series.length > 1 && (
        <ul className="legend">
          {series.map(({ name, color }) => (
            <li key={name}>
              <span className="swatch" style={{ background: color }} /> {name}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
