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
const ROUNDS = 3;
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

test("a key press on large machines, against a small one", async ({ app, page, server }) => {
  const machines = [];
  for (const size of SIZES) {
    machines.push({
      ...size,
      ...(await filledMachine(server, size.cores, size.each)),
      work: {},
      openings: [],
    });
  }
  await page.addInitScript(timePresses);
  const ways = [
    { view: "kernel", key: "2", name: "kernel view by phase" },
    { view: "kernel", key: "3", name: "kernel view by step" },
    { view: "basics", key: "2", name: "basics view" },
  ];
  // The machines take turns, so that other load on the host touches all alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { id, filledAt, work, openings } of machines) {
      await page.goto("about:blank");
      const began = performance.now();
      await app.open(`#v=1&machine=${id}&view=kernel&step=${filledAt + 1}`);
      openings.push(performance.now() - began);
      await page.waitForLoadState("networkidle");
      for (const { view, key, name } of ways) {
        if (view === "basics") await app.press("v");
        await app.press(key);
        work[name] ??= [];
        for (let i = 0; i < PRESSES; i++) {
          const arrow = i % 4 === 3 ? "ArrowLeft" : "ArrowRight";
          work[name].push((await pressAndTime(page, arrow, PAUSE_MS.skimming)).work);
        }
      }
    }
  }
  for (const { name, work, openings } of machines) {
    console.log(`${name}: opens in ${median(openings).toFixed(0)} ms`);
    for (const way of ways) {
      const ratio = median(work[way.name]) / median(machines[0].work[way.name]);
      report(
        `  ${way.name}, ${ratio.toFixed(2)} times the small machine; work`,
        work[way.name],
        FRAME_MS,
      );
    }
  }
});
