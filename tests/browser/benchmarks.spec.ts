import { readFile } from "node:fs/promises";
import { expect, test } from "../../web/harness/test";
import { click, map, seriousFindings } from "./gestures";

test("benchmarks are chosen, run, plotted and downloaded @long", async ({ app, page, server }) => {
  await app.open();
  await page.getByRole("radio", { name: "Bench" }).click();
  await page.getByLabel("bulk-mmap").uncheck();
  await expect(page.getByRole("button", { name: "Choose a benchmark" })).toBeVisible();
  await page.getByLabel("pipeline").check();
  await page.getByLabel("Pages for each core").fill("100");
  await page.getByLabel("Repeats").fill("2");
  await page.getByLabel("Count instructions").uncheck();
  await click(app, "Run");
  await expect(page.locator(".toolbar [role=status]")).toHaveText("Finished", { timeout: 60_000 });

  const { rows } = await server.api("GET", "benchmarks");
  await expect(page.locator(".table-figure tbody tr")).toHaveCount(rows.length);
  await expect(page.locator(".chart").first().locator(".legend-entry")).toHaveText([
    "superblocks",
    "tuned",
    "global",
  ]);
  const saved = page.waitForEvent("download");
  await click(app, /JSON/);
  expect(JSON.parse(await readFile(await (await saved).path(), "utf8"))).toEqual(rows);
  expect(await seriousFindings(page, ".benchmarks")).toEqual([]);
});

test("a tuning is booted from the dialog, and its steps are shown", async ({ app, page }) => {
  await app.open();
  await app.press("v");
  await click(app, /New machine/);
  await page.getByLabel(/^release-superblocks/).check();
  await click(app, "Boot");
  await expect(page.locator(".config-tag")).toHaveText("release-superblocks");
  await app.type(`a = ${map("4K")}`);
  await app.type("munmap(a, 4K)");
  await app.stepUntil("Release superblocks", "ArrowLeft");
  await expect(page.locator(".right")).toContainText("255");
});
