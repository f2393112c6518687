import { expect, test } from "../../web/harness/test";
import {
  card,
  click,
  finish,
  machineAfter,
  map,
  moveUntil,
  race,
  seriousFindings,
} from "./gestures";

test("a race is lost, rolled back, and taken back by choosing the other core in the past", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2 });
  await app.show(machine);
  await race(app, `a = ${map("2G")}`, `b = ${map("4K")}`);
  expect(await app.position()).toBe(0);
  await expect(card(page, 0)).toContainText("Next: Start the call");

  await moveUntil(app, 0, "Next: Reserve with 254");
  await card(page, 0).click();
  await app.settled();
  const choice = await app.position();
  await finish(app, 1, 0);
  await expect(page.locator(".incident.lost")).toHaveAccessibleName(
    /core 0: The compare-and-swap is lost/,
  );
  await page.locator(".incident.rollback").click();
  await expect(page.getByTestId("title")).toHaveText("Give back a reservation");
  const lost = await server.api("GET", `machines/${machine.id}`);

  await page.locator("#position").fill(String(choice));
  await app.press("Enter");
  await expect(card(page, 0)).toContainText("Branch");
  await expect(card(page, 1)).not.toContainText("Branch");
  await card(page, 0).click();
  await app.settled();
  await expect(page.locator(".family li.current")).toContainText(`from A at ${choice}`);
  await finish(app, 0, 1);
  await expect(page.locator(".incident")).toHaveCount(0);
  const won = await server.api("GET", `machines/${await app.machine()}`);
  expect(won.parent).toEqual({ id: machine.id, step: choice });
  expect(won.names.a).not.toBe(lost.names.a);

  await app.press("b");
  await expect(page.locator(".family li.current")).toContainText("original");
  expect(await app.position()).toBe(choice);
  expect(await seriousFindings(page, ".header", ".cores", ".bottom")).toEqual([]);

  await click(app, "Compare with B");
  await expect(page.getByRole("region", { name: "Calls" })).toContainText(
    `the first ${choice} steps in common`,
  );
  await expect(page.locator(".call-table tbody tr").first().locator(".differs")).toHaveText(
    [lost, won].map(({ names }) => new RegExp([...names.a].join("_?"))),
  );
  await expect(page.locator(".differences details[open]")).toContainText("superblock 0 owner");
});

test("a waiting core names the lock and its holder, and an idle core answers a shootdown", {
  tag: "@long",
}, async ({ app, page, server }) => {
  await app.show(
    await machineAfter(server, { cores: 3 }, [
      [0, `a = ${map("8K")}`],
      [2, "store(a, 1)"],
    ]),
  );
  await race(app, "munmap(a, 4K)", "munmap(a + 4K, 4K)");
  await moveUntil(app, 0, "Waits for the answer of cores 1, 2");
  await moveUntil(app, 1, /Waits for the VMA lock of bucket 0, held by core 0/);
  const blocked = await app.position();

  await click(app, "Let core 2 answer");
  expect([await app.position(), await app.title()]).toEqual([blocked + 1, "Answer the shootdown"]);
  await expect(page.locator(".caption .badge")).toHaveText("core 2");
  await finish(app, 0);
  await app.press("m");
  expect(await app.title()).toBe("Stop waiting");
  await expect(page.locator(".lanes canvas")).toHaveAccessibleName(/2 waits/);

  await page.locator("#position").fill(String(blocked));
  await app.press("Enter");
  await expect(card(page, 1)).toContainText("Waits for the VMA lock of bucket 0, held by core 0");
  await card(page, 0).click();
  await app.settled();
  expect([await app.position(), await server.api("GET", "machines")]).toMatchObject([
    blocked + 1,
    { length: 1 },
  ]);
});

test("any of 64 cores can be chosen, and a typo starts nothing", { tag: "@long" }, async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 64 });
  await app.show(machine);
  await race(app, "mmpa(0)", map("4K"));
  await expect(page.getByRole("alert")).toContainText(/Core 0: .*mmap/);
  await page.getByLabel("Call for core 0").fill(map("4K"));
  await click(app, "Add all 62");
  await click(app, "Start 64 calls");
  await click(app, "Core 63: Start the call");
  await expect(card(page, 63)).toBeInViewport();
  await app.press("k");
  await app.press("m");
  const { steps } = await server.api("GET", `machines/${machine.id}/steps?start=0&count=9`);
  expect(steps.map(({ core }) => core)).toEqual([63, 62]);
});

test("a deadlock is drawn with its cycle, and rewinding undoes it @long", async ({
  app,
  page,
  server,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await app.show(
    await machineAfter(server, { cores: 2 }, [
      [0, `a = ${map("4K")}`],
      [1, `b = ${map("4K")}`],
      [0, "x = vma_lock(a)"],
      [0, "y = vma_lock(b)"],
      [0, "write_lock(x)"],
      [1, "write_lock(y)"],
      [0, "write_lock(y)"],
    ]),
  );
  await app.type("write_lock(x)", 1);
  await expect(page.getByTestId("liveness")).toHaveText("Live · deadlocked");
  await expect(page.locator(".cycle li")).toHaveText([
    /core 0 write_lock waits for\s+VMA lock of bucket 1 held by core 1/,
    /core 1 write_lock waits for\s+VMA lock of bucket 0 held by core 0/,
  ]);
  expect(await seriousFindings(page, ".banners", ".cores", ".header")).toEqual([]);

  await click(app, /^Rewind to step/);
  await expect(page.locator(".family li").first()).toContainText("deadlock");
  await app.type("unlock(y)", 1);
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a planted bug is named in the header, and its hazard leads to its step", {
  tag: "@long",
}, async ({ app, page }) => {
  await app.open();
  await page.getByRole("button", { name: "New machine" }).click();
  await page.getByRole("checkbox", { name: /no-shootdown/ }).check();
  expect(await seriousFindings(page, ".modal")).toEqual([]);
  await click(app, "Boot");
  await expect(page.locator(".header")).toContainText("no-shootdown");
  await app.type(`a = ${map("4K")}`, 0);
  await app.type("store(a, 7)", 1);
  await app.type("munmap(a, 4K)", 0);
  await app.type("load(a)", 1);

  await page
    .getByRole("alert")
    .filter({ hasText: "Hazard" })
    .getByRole("button", { name: /Go to step/ })
    .click();
  await app.settled();
  await expect(page.locator(".call.current")).toContainText("munmap");
  await expect(page.locator(".incident.hazard").last()).toHaveAccessibleName(
    /core 1: This access contradicts/,
  );
});

test("a broken invariant leads to the step that broke it", { tag: "@long" }, async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "machines", { cores: 2, bugs: ["no-rollback"] }));
  await race(app, map("2G"), map("4K"));
  await moveUntil(app, 0, "Next: Reserve with 254");
  await app.press("Shift+Digit0");
  const reserved = await app.position();
  await finish(app, 1, 0);
  await expect(page.getByRole("alert")).toContainText("Superblock 0 holds 254");
  await click(app, `Go to step ${reserved}`);
  expect(await app.title()).toBe("Reserve with 254");
});

test("after a rewind a scenario's cores can be moved in an order that avoids its deadlock", {
  tag: "@long",
}, async ({ app, page, server }) => {
  await app.show(await server.api("POST", "examples/deadlock"));
  await click(app, "Run to the end");
  await click(app, /^Rewind to step/);
  await app.press("1");
  await moveUntil(app, 1, /unlock\(ranges\)\s+Returned/);
  await click(app, "Run to the end");
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
  const { program } = await server.api("GET", `machines/${await app.machine()}`);
  expect(program).toMatchObject({ finished: true, failed: 0 });
});
