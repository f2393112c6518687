// Measures the page in headless Chromium without a GPU. Run `npm run bench` in web/.

import { App, type Page, test } from "../web/harness/test";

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
