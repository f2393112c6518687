// The whole machine's rates and free memory, now and over the last seconds.

import { max, sum } from "d3-array";
import { frameAddress } from "../../kernel/frames";
import { COUNTERS, type Counter, ratesOverTime, recentRates } from "../../live/history";
import type { Watch } from "../../store/live";
import { formatBytes, formatCount } from "../../text/format";
import { Canvas } from "../../widgets/Canvas";
import { formatRate, paintSeries } from "./charts";

export const COUNTER_LOOKS: Record<Counter, { name: string; colour: string }> = {
  calls: { name: "Calls", colour: "accent" },
  faults: { name: "Page faults", colour: "core-4" },
  lock_waits: { name: "Lock waits", colour: "bad" },
  shootdowns: { name: "Shootdowns", colour: "use-table" },
};

interface GaugeProps {
  name: string;
  figure: string;
  unit: string;
  aside: string;
  values: number[];
  top: number;
  colour: string;
}

function Gauge({ name, figure, unit, aside, values, top, colour }: GaugeProps) {
  return (
    <section className="panel gauge" aria-label={name}>
      <h3>
        {name} <span className="muted">{aside}</span>
      </h3>
      <p>
        <b>{figure}</b> <span className="muted">{unit}</span>
      </p>
      <Canvas
        className="series"
        label={`${name} over time`}
        paint={(brush, size) => paintSeries(brush, { x: 0, y: 0, ...size }, values, top, colour)}
      />
    </section>
  );
}

export function Gauges({ watch: { samples, kernel } }: { watch: Watch }) {
  const latest = samples.at(-1);
  const whole = Number(frameAddress(kernel.geometry.frameCount));
  const refused = sum(kernel.table.column("tally.out_of_memory").values(), Number);
  return (
    <div className="gauges">
      {COUNTERS.map((counter) => {
        const values = ratesOverTime(samples, counter).map((rates) => sum(rates));
        const total = sum(latest?.totals[counter] ?? []);
        return (
          <Gauge
            key={counter}
            {...COUNTER_LOOKS[counter]}
            figure={formatRate(sum(recentRates(samples, counter)))}
            unit="a second"
            aside={`${formatCount(total)} in all`}
            values={values}
            top={max(values) ?? 0}
          />
        );
      })}
      <Gauge
        name="Free memory"
        figure={formatBytes(BigInt(latest?.freeBytes ?? 0))}
        unit=""
        aside={refused > 0 ? `${formatCount(refused)} refusals` : ""}
        values={samples.map(({ freeBytes }) => freeBytes)}
        top={whole}
        colour="use-data"
      />
    </div>
  );
}
