// Measures the live view and a rewind in headless Chromium without a GPU. Run `npm run bench` in web/.

import { expect, test } from "../web/harness/test";

const WATCHED_MS = 10_000;
const SUMMARY_INTERVAL_MS = 100;
const REWINDS = 7;
const REWIND_TARGET_MS = 1000;

/** Counts how often the run's clock changes on the page, which it does with every summary. */
function countPictures(duration: number): Promise<number> {
  let pictures = 0;
  const clock = document.querySelector("[data-testid=run-time]") as Element;
  new MutationObserver(() => pictures++).observe(clock, { characterData: true, subtree: true });
  return new Promise((resolve) => setTimeout(() => resolve(pictures), duration));
}

for (const cores of [4, 64]) {
  test(`the live view with ${cores} cores`, async ({ app, page, server }) => {
    await app.show(await server.api("POST", "machines", { cores }));
    await page.getByRole("radio", { name: "Live" }).click();
    await page.getByRole("button", { name: /^mixed/ }).click();
    // By then the charts are full.
    await expect(page.getByTestId("run-time")).toHaveText(/for [2-9]\d\.\d s/);

    // The guest keeps every processor busy, so only the thread's own time says what drawing costs.
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    async function busyMs(): Promise<number> {
      const { metrics } = await devtools.send("Performance.getMetrics");
      return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
    }
    const before = await busyMs();
    const pictures = await page.evaluate(countPictures, WATCHED_MS);
    const each = ((await busyMs()) - before) / pictures;
    console.log(
      `live view, ${cores} cores: ${((1000 * pictures) / WATCHED_MS).toFixed(1)} pictures a second, each ${each.toFixed(1)} ms of the main thread (${(each / SUMMARY_INTERVAL_MS).toFixed(2)} of the time between summaries)`,
    );
  });
}

test("Continue from here, in a lesson", async ({ app, page, server }) => {
  const machine = await server.api("POST", "examples/cross-core-unmap");
  await server.api("POST", `machines/${machine.id}/advance`, { detail: "end" });
  await app.jobDone(machine.id);
  await app.show(machine);
  const times: number[] = [];
  for (let rewind = 0; rewind < REWINDS; rewind++) {
    await app.press("ArrowLeft");
    const began = performance.now();
    await page.keyboard.press("c");
    await page.waitForFunction(() => document.querySelector(".liveness.live"));
    times.push(performance.now() - began);
    await app.settled();
  }
  const median = times.toSorted((a, b) => a - b)[Math.floor(REWINDS / 2)] ?? Number.NaN;
  console.log(
    `from the key to the live branch: median ${median.toFixed(0)} ms (${(median / REWIND_TARGET_MS).toFixed(2)} of the target), n = ${REWINDS}`,
  );
});
