import { readFileSync } from "node:fs";
import { expect, test } from "../../web/harness/test";
import { click, drop, machineAfter, map, seriousFindings } from "./gestures";

const stateOf = (server, id, step) => server.api("GET", `machines/${id}/state?step=${step}`);

test("a branch is live where it was made, and its journal reopens by dropping it", async ({
  app,
  page,
  server,
}) => {
  const machine = await machineAfter(server, { cores: 2 }, [
    [0, `a = ${map("16K")}`],
    [1, "store(a, 7)"],
    [0, "munmap(a, 16K)"],
  ]);
  await app.show(machine);
  await expect(page.getByRole("button", { name: /Continue from here/ })).toBeDisabled();
  await app.stepUntil("Clear the entries", "ArrowLeft");
  const position = await app.position();
  await click(app, /Continue from here/);
  await expect(page.getByTestId("liveness")).toHaveText("Live · held in a call");
  const branch = await app.machine();
  expect(branch).not.toBe(machine.id);
  expect(await stateOf(server, branch, position)).toEqual(
    await stateOf(server, machine.id, position),
  );

  const [download] = await Promise.all([page.waitForEvent("download"), app.press("s")]);
  expect(download.suggestedFilename()).toBe("console-b.journal");
  await click(app, /Branch A/);
  await click(app, "Discard B");
  await expect(page.locator(".family")).toHaveCount(0);

  await drop(page, "console-b.journal", readFileSync(await download.path()));
  await expect(page.getByTestId("liveness")).toHaveText("Live · held in a call");
  expect([await app.position(), await app.title()]).toEqual([position, "Clear the entries"]);
  await app.press("Shift+ArrowRight");
  expect(await app.title()).toBe("munmap returns 0");
});

test("one scenario runs on both designs, and the counts are each kernel's own @long", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "examples/two-cores-at-once"));
  await page.getByRole("radio", { name: "Compare" }).click();
  await click(app, /Run it on the baseline/);
  await expect(page.getByRole("region", { name: "Machine B" })).toContainText("baseline");
  const machines = await server.api("GET", "machines");
  expect(machines.map(({ config, program }) => [config.design, program.finished])).toEqual([
    ["superblocks", true],
    ["global", true],
  ]);
  for (const count of ["probes", "lock_waits", "shootdowns"])
    await expect(page.locator(`[data-count=${count}] b`)).toHaveText(
      machines.map(({ tally }) => tally[count].toLocaleString("en-US")),
    );
  await expect(page.locator(".call-table h3")).toContainText("all results agree, addresses aside");
  await expect(page.locator(".call-table .differs")).toHaveCount(0);
  expect(await seriousFindings(page, "main")).toEqual([]);

  const [first] = (await server.api("GET", `machines/${machines[1].id}/calls?start=0&count=1`))
    .calls;
  const row = page.locator(".call-table tbody tr").first();
  await expect(row.locator("td").nth(-5)).toHaveText(String(first.tally.probes));
  await row.getByRole("button").click();
  await expect(page.getByLabel("Position of B")).toHaveValue(String(first.end));
  await expect(page.locator(".call-table .current")).toContainText(first.text);
  await expect(page.locator(".call-table tbody tr")).toHaveCount(machines[0].calls);

  await expect(page).toHaveURL(/tool=compare&with=/);
  await page.reload();
  await click(app, "Open B");
  await expect(page.locator(".header")).toContainText("baseline");
});

const scenario = (bugs) =>
  JSON.stringify({
    machine: { cores: 2, bugs },
    steps: [
      {
        together: [
          { core: 0, do: map("2G") },
          { core: 1, do: map("4K") },
        ],
      },
    ],
  });

test("Explore finds a planted bug, tells its schedule and opens it @long", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "open?name=race.yaml", scenario(["no-rollback"])));
  await click(app, /^Explore/);
  await click(app, "Search");
  await expect(page.locator(".verdict.bad")).toContainText(/superblock 0/i);
  const [{ exploration }] = await server.api("GET", "machines");
  await expect(page.locator(".verdict")).toContainText(`${exploration.tried} schedules tried`);
  await expect(page.locator(".schedule li")).toHaveCount(exploration.failure.schedule.length);
  expect(await seriousFindings(page, ".modal")).toEqual([]);
  await click(app, "Open this schedule");
  await expect(page.getByRole("alert")).toContainText(/superblock 0/i);
});

test("without the bug, Explore says that its search was complete", { tag: "@long" }, async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "open?name=race.yaml", scenario([])));
  await app.press("e");
  await page.getByLabel("Preemptions").selectOption("1");
  await click(app, "Search");
  await expect(page.locator(".verdict.good")).toContainText("complete up to 1 preemption");
});

test("a long search goes on behind its dialog, and can be stopped", { tag: "@long" }, async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "examples/two-designs"));
  await app.press("e");
  await click(app, "Search");
  await app.press("Escape");
  await page.locator(".banner", { hasText: "Exploring" }).getByRole("button").click();
  await click(app, "Stop");
  await expect(page.locator(".verdict")).toContainText("The search was not complete");
});
