// The summaries of a free-running machine over time, as rates.

import type { Table } from "../wire/table";

export const COUNTERS = ["calls", "faults", "lock_waits", "shootdowns"] as const;
export type Counter = (typeof COUNTERS)[number];

/** Twenty seconds, at ten summaries a second. */
export const KEPT_SAMPLES = 200;
/** A figure is averaged over this many summaries, so that it can be read. */
const SMOOTHED_OVER = 10;

export interface Sample {
  seconds: number;
  freeBytes: number;
  /** For each core, since the workload started. */
  totals: Record<Counter, number[]>;
}

export function sampleOf(table: Table, cores: number, seconds: number, freeBytes: number): Sample {
  const read = (counter: Counter) =>
    Array.from({ length: cores }, (_, core) => table.number(`tally.${counter}`, core));
  const totals = Object.fromEntries(COUNTERS.map((counter) => [counter, read(counter)]));
  return { seconds, freeBytes, totals: totals as Sample["totals"] };
}

/** The counters start again with each workload, and so does the history. */
export function withSample(samples: readonly Sample[], sample: Sample): Sample[] {
  const last = samples.at(-1);
  if (!last || sample.seconds < last.seconds) return [sample];
  const earlier = sample.seconds === last.seconds ? samples.slice(0, -1) : samples;
  return [...earlier.slice(-KEPT_SAMPLES), sample];
}

function ratesBetween(earlier: Sample, later: Sample, counter: Counter): number[] {
  const seconds = later.seconds - earlier.seconds;
  return later.totals[counter].map((total, core) =>
    seconds > 0 ? Math.max(0, total - (earlier.totals[counter][core] ?? 0)) / seconds : 0,
  );
}

/** Events per second: for each interval between summaries, and in it for each core. */
export function ratesOverTime(samples: readonly Sample[], counter: Counter): number[][] {
  return samples
    .slice(1)
    .map((sample, index) => ratesBetween(samples[index] ?? sample, sample, counter));
}

export function recentRates(samples: readonly Sample[], counter: Counter): number[] {
  const recent = samples.slice(-1 - SMOOTHED_OVER);
  const [first, last] = [recent[0], recent.at(-1)];
  return first && last ? ratesBetween(first, last, counter) : [];
}
