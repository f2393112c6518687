import { expect, test } from "../../web/harness/test";
import { seriousFindings } from "./gestures";

for (const colorScheme of ["light", "dark"] as const) {
  const tag = colorScheme === "dark" ? "@long" : [];
  test(`axe finds nothing serious in the ${colorScheme} theme`, { tag }, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await app.open();
    await app.press("Shift+ArrowRight");
    await app.stepUntil(/^Page fault/);
    expect(await seriousFindings(page)).toEqual([]);
    await app.press("v");
    await app.press("Shift+ArrowRight", 3);
    await app.stepUntil("Answer the shootdown", ",");
    await expect(page.locator(".excerpt.shown .current").first()).toBeVisible();
    expect(await seriousFindings(page)).toEqual([]);
    await page.getByRole("radio", { name: "All buckets" }).click();
    await page.getByRole("radio", { name: "Whole table" }).click();
    expect(await seriousFindings(page)).toEqual([]);
    await page.getByRole("button", { name: "Form" }).click();
    expect(await seriousFindings(page)).toEqual([]);
  });
}

test("a term explains itself on focus and on hover", async ({ app, page }) => {
  await app.open();
  await page.locator(".columns .term").first().focus();
  await expect(page.getByRole("tooltip")).toContainText("4 KiB of virtual addresses");
  await page.locator(".columns .term").last().hover();
  await expect(page.getByRole("tooltip")).toContainText("4 KiB of real memory");
});

for (const [width, height] of [
  [1440, 900],
  [1280, 720],
]) {
  test(`all four layers fit on one ${width}×${height} screen`, async ({ app, page, server }) => {
    await page.setViewportSize({ width, height });
    await app.show(await server.api("POST", "examples/first-mapping"));
    await app.press("Shift+ArrowRight", 2);
    for (const selector of [
      ".superblocks",
      ".trees",
      ".walk",
      ".children",
      ".frame-bits",
      ".lanes",
    ]) {
      await expect(page.locator(selector)).toBeInViewport({ ratio: 0.99 });
    }
    const heightOf = async (selector) => (await page.locator(selector).boundingBox()).height;
    expect(await heightOf(".trees")).toBeGreaterThan(120);
    expect(await heightOf(".frame-bits")).toBeGreaterThan(48);
  });
}
