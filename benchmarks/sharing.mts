// Measures links and exported pages. Run `npm run bench -- sharing` in web/.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { test } from "../web/harness/test";

const RUNS = 3;

async function medianSeconds(work: () => Promise<unknown>): Promise<string> {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const began = performance.now();
    await work();
    times.push((performance.now() - began) / 1000);
  }
  return `${times.toSorted((a, b) => a - b)[RUNS >> 1].toFixed(2)} s`;
}

for (const example of ["first-mapping", "python", "java"]) {
  test(`sharing ${example}`, async ({ app, page, server }) => {
    const { id } = await server.api("POST", `examples/${example}`);
    await app.jobDone(id);
    await server.api("POST", `machines/${id}/advance`, { detail: "end" });
    const { steps } = await server.api("GET", `machines/${id}/wait?seconds=30`);
    const { journal } = await server.api("GET", `machines/${id}/link`).catch(() => ({}));
    async function rebuild() {
      const copy = await server.api("POST", "link", { journal });
      await server.api("GET", `machines/${copy.id}/wait?seconds=30`);
    }
    const link = journal && `${journal.length} characters, ${await medianSeconds(rebuild)}`;

    const file = test.info().outputPath("page.html");
    await app.show({ id });
    await app.press("x");
    await page.getByRole("radio", { name: "Offline page" }).click();
    const writing = await medianSeconds(async () => {
      const saved = page.waitForEvent("download");
      await page.getByRole("button", { name: "Save the page" }).click();
      await (await saved).saveAs(file);
    });
    const opening = await medianSeconds(async () => {
      await page.goto("about:blank");
      await page.goto(pathToFileURL(file).href);
      await app.ready();
    });
    const size = `${Math.round(statSync(file).size / 1024)} KiB`;
    console.log(`${example}: ${steps} steps. Link: ${link ?? "too long"}.`);
    console.log(`  Page: ${size}, saved in ${writing}, opened in ${opening}.`);
  });
}
