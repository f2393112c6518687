// What a plot draws, worked out without the DOM.

import { extent, group, ticks } from "d3-array";
import { formatCount, plural } from "../text/format";
import { formatCell, numberOf } from "./cells";
import type { Cell, Column, PlotEvent, Unit } from "./events";

export interface Point {
  /** With categories, the index of one. */
  x: number;
  y: number;
  series: number;
  /** The values in words. */
  label: string;
}

export interface Axis {
  column: Column;
  isLog: boolean;
  domain: [number, number];
  ticks: number[];
}

export interface Chart {
  kind: PlotEvent["kind"];
  x: Axis;
  categories: string[] | null;
  /** Empty if the plot has no `color`, or too many. */
  legend: string[];
  seriesCount: number;
  panels: { y: Axis; points: Point[] }[];
  /** What is left out, and why. */
  notes: string[];
}

export const MOST_SERIES = 24;
export const MOST_PANELS = 24;
const MOST_ROWS = { bar: 600, dot: 5000, line: 50_000 };
const TICKS = 4;

function range(first: number, last: number, step: number): number[] {
  return Array.from({ length: Math.round((last - first) / step) + 1 }, (_, i) => first + i * step);
}

function logTicks(low: number, high: number, base: number, isBar: boolean): number[] {
  const exponent = base === 2 ? Math.log2 : Math.log10;
  // A bar that ends on the axis would be invisible.
  const first = isBar ? Math.floor(exponent(low / 1.5)) : Math.floor(exponent(low));
  const span = Math.max(Math.ceil(exponent(high)) - first, 1);
  const stride = Math.ceil(span / (TICKS + 1));
  return range(0, Math.ceil(span / stride) * stride, stride).map((by) => base ** (first + by));
}

function linearTicks(low: number, high: number, unit: Unit, areWhole: boolean): number[] {
  const span = high - low || Math.abs(high) || 1;
  const [first = 0, second = span] = ticks(0, span, TICKS);
  // Sizes and addresses are round in powers of two.
  const round = unit ? 2 ** Math.ceil(Math.log2(span / (TICKS + 1))) : second - first;
  const step = areWhole || unit ? Math.max(round, 1) : round;
  const start = Math.floor(low / step);
  return range(start, Math.max(Math.ceil(high / step), start + 1), 1).map((count) =>
    step < 1 ? count / Math.round(1 / step) : count * step,
  );
}

function axisOf(
  column: Column,
  values: number[],
  isLog: boolean,
  wish: "bar" | "zero" | "tight",
): Axis {
  const [low = 1, high = 1] = extent(values);
  const { unit } = column;
  const fromZero = wish !== "tight" && unit !== "address";
  const areWhole = values.every(Number.isInteger);
  const arePowers = values.every((value) => Number.isInteger(Math.log2(value)));
  const marks = isLog
    ? logTicks(low, high, unit || arePowers ? 2 : 10, wish === "bar")
    : fromZero
      ? linearTicks(Math.min(low, 0), Math.max(high, 0), unit, areWhole)
      : linearTicks(low, high, unit, areWhole);
  const domain: [number, number] = [marks[0] ?? 0, marks.at(-1) ?? 1];
  return { column, isLog, domain, ticks: marks };
}

/** The few values of a sweep are their own ticks. */
function sweptAxis(column: Column, values: number[], isLog: boolean): Axis | null {
  const marks = [...new Set(values)].sort((a, b) => a - b);
  const [low = 0, high = 0] = extent(marks);
  return low < high && marks.length <= 2 * TICKS
    ? { column, isLog, domain: [low, high], ticks: marks }
    : null;
}

/** Bars that share their place and their colour would hide each other, so a repeat gets its own. */
function categoriesOf(xs: Cell[], series: number[], unit: Unit, areBars: boolean) {
  const names: string[] = [];
  const [indexes, repeats] = [new Map<string, number>(), new Map<string, number>()];
  const places = xs.map((cell, row) => {
    const pair = JSON.stringify([cell, series[row]]);
    repeats.set(pair, areBars ? (repeats.get(pair) ?? 0) + 1 : 0);
    const key = JSON.stringify([cell, repeats.get(pair)]);
    if (!indexes.has(key)) indexes.set(key, names.push(formatCell(cell, unit)) - 1);
    return indexes.get(key) as number;
  });
  return { names, places };
}

function rowsToDraw({ kind, table: { rows } }: PlotEvent, notes: string[]): Cell[][] {
  const most = MOST_ROWS[kind];
  if (rows.length <= most) return rows;
  notes.push(`Only the first ${formatCount(most)} of ${formatCount(rows.length)} rows are drawn.`);
  return rows.slice(0, most);
}

export function chartOf(plot: PlotEvent): Chart {
  const { kind, table } = plot;
  const notes: string[] = [];
  const rows = rowsToDraw(plot, notes);
  function read(name: string | null): [Column, Cell[]] {
    const index = table.columns.findIndex((column) => column.name === name);
    return [
      table.columns[index] ?? { name: "", unit: null },
      rows.map((row) => row[index] ?? null),
    ];
  }
  const [xColumn, xCells] = read(plot.x);
  const [colorColumn, colorCells] = read(plot.color);

  const groups = [...group(colorCells, (cell) => cell).keys()];
  const indexes = new Map(groups.map((cell, index) => [cell, index]));
  const series = colorCells.map((cell) => indexes.get(cell) ?? 0);
  const names = plot.color ? groups.map((cell) => formatCell(cell, colorColumn.unit)) : [];
  if (names.length > MOST_SERIES)
    notes.push(`${plot.color} has ${formatCount(names.length)} values, too many to tell apart.`);

  const hasWords = xCells.some((cell) => cell !== null && numberOf(cell) === null);
  const categories =
    kind === "bar" || hasWords ? categoriesOf(xCells, series, xColumn.unit, kind === "bar") : null;
  const isLogX = plot.log_x && !categories;
  const xs = categories?.places ?? xCells.map(numberOf);

  let leftOut = 0;
  const panels = plot.y.slice(0, MOST_PANELS).map((name) => {
    const [column, cells] = read(name);
    const points = cells.flatMap((cell, row) => {
      const [x, y, index] = [xs[row] ?? null, numberOf(cell), series[row] ?? 0];
      if (x === null || y === null) return [];
      if ((isLogX && x <= 0) || (plot.log_y && y <= 0)) {
        leftOut++;
        return [];
      }
      const where = [
        formatCell(xCells[row] ?? null, xColumn.unit),
        ...names.slice(index, index + 1),
      ];
      return {
        x,
        y,
        series: index,
        label: `${where.join(", ")}: ${formatCell(cell, column.unit)}`,
      };
    });
    const values = points.map(({ y }) => y);
    return { y: axisOf(column, values, plot.log_y, kind === "bar" ? "bar" : "zero"), points };
  });
  if (leftOut > 0)
    notes.push(`The logarithmic scale leaves out ${plural(leftOut, "value")} of 0 or less.`);
  if (plot.y.length > MOST_PANELS) notes.push(`Only the first ${MOST_PANELS} charts are drawn.`);
  if (panels.every(({ points }) => points.length === 0)) notes.push("There is no number to draw.");

  const drawn = panels.flatMap(({ points }) => points.map(({ x }) => x));
  const count = Math.max(categories?.names.length ?? 0, 1);
  const x: Axis = categories
    ? {
        column: xColumn,
        isLog: false,
        domain: [-0.5, count - 0.5],
        ticks: [...categories.names.keys()],
      }
    : (sweptAxis(xColumn, drawn, isLogX) ?? axisOf(xColumn, drawn, isLogX, "tight"));
  const legend = names.length > MOST_SERIES ? [] : names;
  return {
    kind,
    x,
    categories: categories?.names ?? null,
    legend,
    seriesCount: groups.length,
    panels,
    notes,
  };
}
