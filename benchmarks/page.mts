// Measures the page in headless Chromium without a GPU. Run `npm run bench` in web/.

import { App, expect, type Page, type Server, test } from "../web/harness/test";

const OPENINGS = 9;
const PRESSES = 60;
const FRAME_MS = 1000 / 60;

function report(name: string, samples: number[], target: number): void {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1];
  const figure = (ms: number) => `${ms.toFixed(1)} ms (${(ms / target).toFixed(2)} of the target)`;
  console.log(`${name}: median ${figure(at(0.5))}, p95 ${figure(at(0.95))}, n = ${sorted.length}`);
}

/** From the start of navigation until the frame with the first diagram has been painted. */
function timeFirstPicture(): void {
  const painted = new Promise((resolve) => {
    function look() {
      if (document.querySelector("[data-page]")) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    }
    requestAnimationFrame(look);
  });
  Object.assign(window, { painted });
}

/**
 * For each press: `work` is the time until the document has changed, plus the next frame's style,
 * layout and paint. `wall` also has the wait for that frame to begin.
 */
function timePresses(): void {
  window.addEventListener(
    "keydown",
    (event) => {
      const timing = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          observer.disconnect();
          const changed = performance.now();
          const { port1, port2 } = new MessageChannel();
          requestAnimationFrame(() => port2.postMessage(null));
          port1.onmessage = () => {
            const painted = performance.now();
            const work = changed - event.timeStamp + painted - Math.max(frameBegan, changed);
            resolve({ work, wall: painted - event.timeStamp });
          };
        });
        // This callback is the frame's first, so the page's own callbacks are counted.
        let frameBegan = 0;
        requestAnimationFrame(() => {
          frameBegan = performance.now();
        });
        const announcement = document.querySelector("[data-testid=announcement]") as Element;
        observer.observe(announcement, { characterData: true, childList: true, subtree: true });
      });
      Object.assign(window, { timing });
    },
    { capture: true },
  );
}

/** A reader's pace leaves each step time to animate. At a skimmer's, the page does not try to. */
const PAUSE_MS = { reading: 400, skimming: 80 };

async function pressAndTime(page: Page, key: string, pause: number) {
  await page.keyboard.press(key);
  const timing = await page.evaluate("window.timing");
  await page.waitForTimeout(pause);
  return timing;
}

test("opening the page, to the first picture", async ({ browser, server }) => {
  const samples: number[] = [];
  for (let i = 0; i < OPENINGS; i++) {
    // A new context has an empty cache, and each opening boots a machine.
    const page = await (await browser.newContext()).newPage();
    await page.addInitScript(timeFirstPicture);
    const app = new App(page, server);
    await app.open();
    samples.push(await page.evaluate("window.painted"));
    const id = await app.machine();
    await page.context().close();
    await server.api("DELETE", `machines/${id}`);
  }
  report("first picture", samples, 2000);
});

test("a key press on the JVM's trace, to the redraw", async ({ app, page, server }) => {
  const { id } = await server.api("POST", "examples/java?cores=20");
  await app.jobDone(id);
  const { steps } = await server.api("GET", `machines/${id}`);
  await page.addInitScript(timePresses);
  for (const [view, detail, pace = "skimming"] of [
    ["kernel", "phase", "reading"],
    ["kernel", "phase"],
    ["kernel", "atomic"],
    ["kernel", "call"],
    ["basics", "basics"],
  ]) {
    const name = `${view} view by ${detail}, ${pace}`;
    const timings = [];
    for (const share of [0.1, 0.5, 0.8]) {
      await app.open(
        `#v=1&machine=${id}&view=${view}&detail=${detail}&step=${Math.floor(share * steps)}`,
      );
      await page.waitForLoadState("networkidle");
      for (let i = 0; i < PRESSES; i++) {
        const key = i % 3 === 2 ? "ArrowLeft" : "ArrowRight";
        timings.push(await pressAndTime(page, key, PAUSE_MS[pace]));
      }
    }
    report(
      `${name}, work`,
      timings.map(({ work }) => work),
      FRAME_MS,
    );
    report(
      `${name}, wall`,
      timings.map(({ wall }) => wall),
      FRAME_MS,
    );
  }
});

const MAP = "mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)";
const ROUNDS = 2;
/** The first is the one that the others are compared with. */
const SIZES = [
  { name: "4 cores, 400 VMAs", cores: 4, each: 100 },
  { name: "4 cores, 100,000 VMAs", cores: 4, each: 25_000 },
  { name: "1 core, 100,000 VMAs in one bucket", cores: 1, each: 100_000 },
  { name: "64 cores, 6,400 VMAs", cores: 64, each: 100 },
  { name: "64 cores, 100,032 VMAs", cores: 64, each: 1563 },
];

/** Fills a machine with VMAs, then makes calls that change its trees. Gives where those begin. */
async function filledMachine(server: Server, cores: number, count: number) {
  const { id } = await server.api("POST", "machines", { cores });
  await server.api("POST", `machines/${id}/workload`, { name: "fill", count });
  const isRunning = async () => (await server.api("GET", `machines/${id}`)).live?.running;
  await expect.poll(isRunning, { timeout: 600_000 }).toBe(false);
  const { steps } = await server.api("POST", `machines/${id}/pause`);
  for (let i = 0; i < 12; i++) {
    const lines = [`a = ${MAP}`, `b = ${MAP}`, "store(a, 1)", "munmap(a, 8K)"];
    for (const [offset, line] of lines.entries()) {
      await server.api("POST", `machines/${id}/calls`, { do: line, core: (i + offset) % cores });
    }
  }
  return { id, filledAt: steps };
}

const median = (samples: number[]) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

const WAYS = [
  { name: "kernel view by phase", keys: ["2"] },
  { name: "kernel view by step", keys: ["3"] },
  { name: "basics view", keys: ["v", "2"] },
];

/** Reads the milliseconds of processor time that the page's main thread has used. */
async function cpuClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
}

test("a key press on large machines, against a small one", async ({ app, page, server }) => {
  test.slow();
  const machines = [];
  for (const { name, cores, each } of SIZES) {
    const timings = WAYS.map(() => ({ work: [], cpu: 0 }));
    machines.push({ name, ...(await filledMachine(server, cores, each)), timings, openings: [] });
  }
  await page.addInitScript(timePresses);
  // The machines take turns, so that other load on the host touches all alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { id, filledAt, timings, openings } of machines) {
      await page.goto("about:blank");
      const began = performance.now();
      await app.open(`#v=1&machine=${id}&view=kernel&step=${filledAt + 1}`);
      openings.push(performance.now() - began);
      await page.waitForLoadState("networkidle");
      const cpuTime = await cpuClock(page);
      for (const [way, { keys }] of WAYS.entries()) {
        for (const key of keys) await app.press(key);
        const before = await cpuTime();
        for (let i = 0; i < PRESSES; i++) {
          const arrow = i % 4 === 3 ? "ArrowLeft" : "ArrowRight";
          timings[way].work.push((await pressAndTime(page, arrow, PAUSE_MS.skimming)).work);
        }
        timings[way].cpu += (await cpuTime()) - before;
      }
    }
  }
  for (const { name, timings, openings } of machines) {
    console.log(`${name}: opens in ${median(openings).toFixed(0)} ms`);
    for (const [way, { work, cpu }] of timings.entries()) {
      const small = machines[0].timings[way];
      const [byWork, byCpu] = [median(work) / median(small.work), cpu / small.cpu].map((ratio) =>
        ratio.toFixed(2),
      );
      report(`  ${WAYS[way].name}, work`, work, FRAME_MS);
      console.log(
        `    against the small machine: ${byWork} by work, ${byCpu} by processor time (${(cpu / work.length).toFixed(1)} ms a press)`,
      );
    }
  }
});
