import { once } from "node:events";
import { App, expect, Server, test } from "../../web/harness/test";
import { compareWithKernel } from "./comparing";
import {
  breakInClaim,
  currentFrame,
  currentLine,
  halted,
  local,
  openGdb,
  pick,
  press,
  resume,
  sourceLine,
  state,
  statusOf,
  terminal,
  typeCommand,
} from "./debugging";
import { click, machineAfter, map, seriousFindings } from "./gestures";

const twoMappings = (server) =>
  machineAfter(server, { cores: 2 }, [
    [0, `a = ${map("16K")}`],
    [0, "store(a, 1)"],
    [1, `b = ${map("8K")}`],
  ]);

async function selectAddress(app, text) {
  await app.page.locator("#address").fill(text);
  await app.press("Enter");
}

test("break in the superblock claim, look around, step, and the call completes", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2 });
  await app.show(machine);
  await openGdb(page);
  await breakInClaim(page);

  await app.type(`a = ${map("3G")}`, 1);
  await expect(page.locator(".reply")).toContainText("gdb has halted the machine");
  await expect(page.getByLabel("Call to run")).toContainText("a = mmap(");
  await click(app, "Continue and run it");
  await expect(page.locator(".reply")).toContainText("waits for gdb");
  await expect(currentLine(page)).toContainText("superblock_claim");
  await expect(currentFrame(page)).toContainText("Superblocks::claim_any");
  await expect(page.locator(".caption")).toContainText("Core 1 is in Superblocks::claim_any");
  await expect(local(page, "bytes")).toHaveText(String(3 * 2 ** 30));
  await expect(local(page, "owner")).toHaveText(/^1\b/);
  await expect(local(page, "count")).toHaveText("3");
  await expect(page.locator(".locals")).not.toContainText("optimized out");
  expect(await seriousFindings(page, ".right", ".left", ".header")).toEqual([]);

  await press(page, /^Next/);
  await expect(currentLine(page)).toContainText("find_free(count");
  await press(page, /^Finish/);
  await expect(terminal(page)).toContainText("Value returned");
  await expect(currentFrame(page)).not.toContainText("claim_any");
  await expect(page.locator(".layer-summary").first()).toContainText("3 claimed");
  await resume(page);
  await expect(page.locator(".reply")).toContainText("= 0x2000");
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
  await compareWithKernel(app, machine.id);
});

test("the terminal completes, recalls and interrupts, and a closed tab frees the machine @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await twoMappings(server);
  await app.show(machine);
  await app.press("d");
  await halted(page);
  // All of these letters would be shortcuts outside the terminal.
  await page.keyboard.type("vm superb");
  await page.keyboard.press("Tab");
  await expect(terminal(page)).toContainText("vm superblocks");
  await page.keyboard.press("Control+u");
  await typeCommand(page, "print 6 * 7");
  await expect(terminal(page)).toContainText("$1 = 42");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(terminal(page)).toContainText("$2 = 42");
  await typeCommand(page, "continue");
  await expect(state(page)).toHaveText("Running");
  await page.keyboard.press("Control+c");
  await expect(page.getByTestId("title")).toHaveText("Interrupted by gdb");

  await app.press("Escape");
  await app.press("ArrowRight");
  await expect(page.locator(".banner")).toContainText("gdb has halted the machine");
  await app.press("Shift+ArrowLeft");
  await expect(page.getByTestId("liveness")).toContainText("Past");
  await expect(page.locator(".strip .vma")).toHaveCount(1);

  await breakInClaim(page);
  await page.close();
  await expect.poll(async () => (await statusOf(server, machine)).gdb).toBeNull();
  const reply = await server.api("POST", `machines/${machine.id}/calls`, { do: map("2G") });
  expect(reply.value).toMatch(/^0x/);
});

test("a selection is printed and watched, and the picture shows what gdb writes @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await twoMappings(server);
  await app.show(machine);
  await selectAddress(app, "a");
  await click(app, "Print VMA a");
  await expect(terminal(page)).toContainText(/\$1 = .*16 ?K/);

  await page.getByRole("button", { name: /^Watch PT entry/ }).click();
  await expect(state(page)).toHaveText("Running");
  await app.type("munmap(a, 4K)");
  await expect(page.locator(".caption")).toContainText("Core 0 is in");
  await expect(page.locator(".changes")).toContainText("PT entry");
  await page.getByRole("radio", { name: /^Breakpoints/ }).click();
  await press(page, "Delete watchpoint");
  await resume(page);
  await expect(page.locator(".reply")).toContainText("= 0");

  await press(page, /^Interrupt/);
  await halted(page);
  await typeCommand(page, "set var *(char *) &$superblock(5) = 1");
  await expect(page.locator(".changes")).toContainText("Superblock 5 owner");
  await expect(page.locator(".layer-summary").first()).toContainText("3 claimed");
  await expect(page.locator(".gdb-guide")).toContainText("cannot be branched from");
  await resume(page);
  await expect(page.getByTestId("title")).toHaveText("gdb writes");
  await expect(page.locator(".changes")).toContainText("Superblock 5 owner");
  await expect(page.getByRole("button", { name: /^Open gdb here.*gdb wrote/ })).toBeDisabled();
});

test("gdb opens at a step of the past, on a branch that the next one replaces @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await twoMappings(server);
  await app.show(machine);
  await app.stepUntil("Claim superblocks", "ArrowLeft");
  await click(app, /^Open gdb here/);
  await halted(page);
  await expect(page.locator(".family .current")).toContainText("from A");
  await expect(currentLine(page)).toContainText("superblock_claim");
  await expect(local(page, "owner")).toHaveText(/^1\b/);
  await expect(page.locator(".layer-summary").first()).toContainText("1 claimed");
  await expect(page.locator(".banner")).toHaveCount(0);
  const first = await app.machine();

  await page.locator(".listing").press("ArrowDown");
  await page.locator(".listing").press("Enter");
  await expect(sourceLine(page, "= find_free(count")).toHaveAttribute("aria-selected", "true");
  await page.locator(".listing").blur();
  await app.press("Home");
  await app.press("ArrowRight");
  await app.press("h");
  await expect.poll(() => app.machine()).not.toBe(first);
  await halted(page);
  await expect.poll(async () => (await server.api("GET", "machines")).length).toBe(2);
  await press(page, /^Continue/);
  await expect(currentLine(page)).toContainText("= find_free(count");
  await expect(local(page, "owner")).toHaveText(/^0\b/);
  expect((await statusOf(server, machine)).gdb).toBeNull();
});

test("rewinding while halted leaves both machines usable, and keeps the breakpoints @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await twoMappings(server);
  await app.show(machine);
  await openGdb(page);
  await breakInClaim(page);
  await page.locator(".listing").blur();
  await app.press("Home");
  await click(app, /^Continue from here/);
  await expect(state(page)).toHaveText("Ended");
  await expect.poll(async () => (await statusOf(server, machine)).activity).toBe("idle");
  await press(page, "Attach to this machine");
  await halted(page);
  await resume(page);
  await app.type(map("4K"));
  await expect(currentLine(page)).toContainText("superblock_claim");

  await press(page, /^Detach/);
  await expect(state(page)).toHaveText("Detached");
  await expect(page.locator(".reply")).toContainText("= 0x2000");
  await press(page, "Close gdb");
  await page.reload();
  await app.ready();
  await expect(page.locator(".gdb")).toHaveCount(0);
});

test("stepping in gdb never shows the machine as running @long", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "machines", { cores: 64 }));
  await openGdb(page);
  await pick(page, "Break on a probe", "superblock_claim");
  await resume(page);
  await app.type(map("4K"), 63);
  await expect(currentLine(page)).toContainText("superblock_claim");
  await expect(page.locator(".stacks h4").first()).toContainText("Core 63");
  await expect(page.locator(".resting button")).toHaveCount(64);
  await halted(page);

  // With the page's timers stopped, no stop can come too late, however slow this computer is.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const seen = await page.evaluateHandle(() => {
    const texts = new Set();
    for (const label of document.querySelectorAll(
      "[data-testid=liveness], [data-testid=gdb-state]",
    )) {
      const note = () => texts.add(label.textContent);
      new MutationObserver(note).observe(label, {
        characterData: true,
        childList: true,
        subtree: true,
      });
    }
    return texts;
  });
  for (const line of ["= find_free(count", "try_claim(*run"]) {
    await page.getByRole("button", { name: /^Next/ }).dispatchEvent("click");
    await expect(currentLine(page)).toContainText(line);
  }
  expect(await seen.evaluate((texts) => [...texts])).toEqual([]);
  await page.clock.resume();

  await page.getByRole("radio", { name: "Registers" }).click();
  await expect(page.locator('.registers [data-name="rip"]')).toHaveClass(/changed/);
  await page.locator(".stack-frame").nth(1).click();
  await expect(currentFrame(page)).toContainText("#1");
  await expect(currentLine(page)).toContainText("claim_any");
  await press(page, "Backtrace of the agent");
  await expect(page.locator(".stacks")).toContainText("The agent");
});

test("gdb opens at a panic @long", async ({ app, page, server }) => {
  const machine = await machineAfter(
    server,
    {},
    [..."abc"].map((name) => [0, `${name} = ${map("4K")}`]),
  );
  await app.show(machine);
  const { entities } = await server.api("GET", `machines/${machine.id}/state`);
  await app.type(`store(${entities.tree["0x0"].root} + 24, 0xdead0000)`);
  await app.type("munmap(c, 4K)");
  await click(app, "Open gdb at the panic");
  await expect(page.getByTestId("title")).toHaveText("Halted at the failure");
  await expect(page.locator(".stacks")).toContainText("munmap");
  expect((await statusOf(server, machine)).activity).toBe("failed");
});

test("a halt by gdb in a terminal is shown with its line @long", async ({ app, page, server }) => {
  const machine = await server.api("POST", "machines", {});
  await app.show(machine);
  const gdb = server.run("gdb", machine.id);
  try {
    await expect(page.locator(".banner")).toContainText("gdb in a terminal holds the machine");
    await app.type(map("4K"));
    await expect(page.locator(".reply")).toContainText("Type continue there");
    gdb.stdin.write("vm break superblock_claim\ncontinue\n");
    await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
    await app.type(map("4K"));
    await expect(page.locator(".banner")).toContainText("core 0 is in Superblocks::claim_any");
    await expect(page.locator(".excerpt.shown .current").first()).toContainText("superblock_claim");
    await app.press("d");
    await expect(state(page)).toHaveText("Ended");
    await expect(page.locator(".gdb-guide")).toContainText("terminal");
  } finally {
    gdb.kill("SIGKILL");
    await once(gdb, "exit");
  }
  await expect(page.locator(".reply")).toContainText("= 0x2000");
});

test("a server without gdb says why @long", async ({ page }) => {
  const server = await Server.start(0, "--no-gdb");
  try {
    const app = new App(page, server);
    await app.open();
    await app.press("d");
    await expect(page.locator(".banner")).toContainText("--no-gdb");
    await expect(page.locator(".gdb")).toHaveCount(0);
  } finally {
    await server.stop();
  }
});

test("gdb fits a small screen with large type in the dark theme @long", async ({
  app,
  page,
  server,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await app.show(await twoMappings(server));
  await app.stepUntil("Claim superblocks", "ArrowLeft");
  await app.press("h");
  await halted(page);
  await selectAddress(app, "a");
  expect(await seriousFindings(page)).toEqual([]);
  await page.setViewportSize({ width: 1280, height: 720 });
  await click(app, "Large type");
  for (const selector of [
    ".superblocks",
    ".editor",
    ".listing",
    ".gdb-terminal",
    ".gdb-toolbar > :last-child",
  ])
    await expect(page.locator(selector)).toBeInViewport({ ratio: 0.99 });
  await page.getByRole("radio", { name: "Locals" }).click();
  await expect(local(page, "count")).toHaveText("1");
  expect(await seriousFindings(page)).toEqual([]);
});
