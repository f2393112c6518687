import { expect, test } from "vitest";
import { KEPT_SAMPLES, ratesOverTime, recentRates, type Sample, withSample } from "./history";

const at = (seconds: number, ...calls: number[]) => ({ seconds, totals: { calls } }) as Sample;
const historyOf = (...samples: Sample[]) => samples.reduce<Sample[]>(withSample, []);

test("rates follow the time between summaries, however uneven", () => {
  const samples = historyOf(at(0, 0, 0), at(0.5, 10, 0), at(2.5, 20, 40));
  expect(ratesOverTime(samples, "calls")).toEqual([
    [20, 0],
    [5, 20],
  ]);
  expect(recentRates(samples, "calls")).toEqual([8, 16]);
});

test("a repeated summary adds nothing, a new run starts afresh, and old summaries go", () => {
  expect(historyOf(at(1, 5), at(1, 5))).toHaveLength(1);
  expect(historyOf(at(1, 5), at(2, 9), at(0.1, 1))).toEqual([at(0.1, 1)]);
  const long = historyOf(...Array.from({ length: 3 * KEPT_SAMPLES }, (_, i) => at(i, i)));
  expect(ratesOverTime(long, "calls")).toHaveLength(KEPT_SAMPLES);
});
