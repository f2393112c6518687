// One row for each core: the size of what it owns, and its waits and shootdowns over time.

import { max, range } from "d3-array";
import { freeTree, vmaTree } from "../../kernel/trees";
import { type Counter, ratesOverTime, recentRates } from "../../live/history";
import type { Watch } from "../../store/live";
import { formatCount } from "../../text/format";
import { type Box, Brush, Canvas, type Point } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";
import { formatRate, newestAtRight, paintSeries, paintShare } from "./charts";
import { COUNTER_LOOKS } from "./Gauges";

const FIGURE_WIDTH = 44;
const LABELLED_ROW = 11;
/** A row with less height shows a rate by its shade, not as a curve. */
const CURVED_ROW = 18;
const TALLEST_BAR = 20;

interface Column {
  name: string;
  /** For each core. */
  values: number[];
  /** A full bar, if that is not the largest value. */
  capacity?: number;
  /** Draws this over time, in place of a bar. */
  counter?: Counter;
}

function columnsOf({ kernel: { table, geometry }, samples }: Watch): Column[] {
  const eachCore = (read: (core: number) => number) => range(geometry.cores).map(read);
  const owned = geometry.isBaseline
    ? [
        {
          name: "Frames in its pool",
          values: eachCore((core) => table.number("page_pool.count", core)),
          capacity: geometry.poolCapacity,
        },
      ]
    : [
        { name: "VMAs", values: eachCore((core) => table.number("tree.count", vmaTree(core))) },
        {
          name: "Free ranges",
          values: eachCore((core) => table.number("tree.count", freeTree(core))),
        },
      ];
  const overTime = (["lock_waits", "shootdowns"] as const).map((counter) => ({
    name: `${COUNTER_LOOKS[counter].name} a second`,
    values: recentRates(samples, counter),
    counter,
  }));
  return [...owned, { name: "Calls a second", values: recentRates(samples, "calls") }, ...overTime];
}

function rowOf(size: Size, cores: number, core: number): Box {
  const pitch = size.height / cores;
  const gap = pitch > 8 ? pitch / 6 : pitch > 3 ? 1 : 0;
  const width = size.width - (pitch >= LABELLED_ROW ? FIGURE_WIDTH : 0);
  return { x: 0, y: core * pitch + gap / 2, width, height: pitch - gap };
}

function paintOverTime(brush: Brush, size: Size, watch: Watch, counter: Counter): void {
  const { cores } = watch.kernel.geometry;
  const { colour } = COUNTER_LOOKS[counter];
  const rates = ratesOverTime(watch.samples, counter);
  const top = max(rates, (each) => max(each)) || 1;
  if (size.height / cores >= CURVED_ROW) {
    for (const core of range(cores))
      paintSeries(
        brush,
        rowOf(size, cores, core),
        rates.map((each) => each[core] ?? 0),
        top,
        colour,
      );
    return;
  }
  const whole = { ...rowOf(size, cores, 0), y: 0, height: size.height };
  brush.fill(whole, "pane");
  // The root keeps a low rate visible beside a burst.
  brush.shades(
    newestAtRight(whole, rates.length),
    rates.map((each) => each.map((rate) => Math.sqrt(rate / top))),
    colour,
  );
}

function paintColumn(
  brush: Brush,
  size: Size,
  watch: Watch,
  { values, capacity, counter }: Column,
): void {
  if (counter) paintOverTime(brush, size, watch, counter);
  const top = capacity ?? (max(values) || 1);
  for (const [core, value] of values.entries()) {
    const row = rowOf(size, values.length, core);
    const [middle, height] = [row.y + row.height / 2, Math.min(row.height, TALLEST_BAR)];
    if (!counter)
      paintShare(brush, { ...row, y: middle - height / 2, height }, value / top, Brush.core(core));
    if (row.width < size.width)
      brush.text(formatRate(value), { x: row.width + 6, y: middle }, "ink", 11, "left");
  }
}

function paintNumbers(brush: Brush, size: Size, cores: number): void {
  const pitch = size.height / cores;
  const every = 2 ** Math.ceil(Math.log2(Math.max(1, LABELLED_ROW / pitch)));
  for (const core of range(0, cores, every))
    brush.text(
      `core ${core}`,
      { x: 0, y: Math.max(5, (core + 0.5) * pitch) },
      Brush.core(core),
      11,
      "left",
    );
}

export function CoreRows({ watch }: { watch: Watch }) {
  const { cores } = watch.kernel.geometry;
  const span = Math.round((watch.samples.at(-1)?.seconds ?? 0) - (watch.samples[0]?.seconds ?? 0));
  return (
    <section className="panel core-rows" aria-label="Each core">
      <div className="numbers">
        <h3>Core</h3>
        <Canvas
          className="rows"
          label={`${cores} cores`}
          paint={(brush, size) => paintNumbers(brush, size, cores)}
          dependsOn={[cores]}
        />
      </div>
      {columnsOf(watch).map((column) => {
        const { name, values, counter } = column;
        function describe({ y }: Point, { height }: Size): string {
          const core = Math.floor((y / height) * cores);
          return `core ${core}: ${formatCount(Math.round(values[core] ?? 0))}`;
        }
        return (
          <div key={name} className={counter && "over-time"}>
            <h3>
              {name}{" "}
              <span className="muted">
                {counter ? `over the last ${span} s` : `up to ${formatRate(max(values) ?? 0)}`}
              </span>
            </h3>
            <Canvas
              className="rows"
              label={`${name}, by core: ${values.map(formatRate).join(", ")}`}
              paint={(brush, size) => paintColumn(brush, size, watch, column)}
              describe={describe}
            />
          </div>
        );
      })}
    </section>
  );
}
