import { readFileSync } from "node:fs";
import { App, expect, ROOT, Server, test } from "../../web/harness/test";
import { click, drop } from "./gestures";

test("a reload keeps the machine, the place and the selection", async ({ app, page, server }) => {
  await app.open();
  await app.press("Shift+ArrowRight", 2);
  await app.press("v");
  await page.locator(".strip .vma").click();
  await app.press(",", 5);
  const before = [await app.machine(), await app.position(), await app.title()];
  await page.reload();
  await app.ready();
  expect([await app.machine(), await app.position(), await app.title()]).toEqual(before);
  await expect(page.getByTestId("liveness")).toContainText("Past");
  await expect(page.getByLabel("Selected: 0x2000_3fff_c000")).toBeVisible();
  expect(await server.api("GET", "machines")).toHaveLength(1);
});

test("a dropped log replays on a machine that replaces the old one", async ({
  app,
  page,
  server,
}) => {
  await app.open();
  await drop(page, "ls.strace", readFileSync(`${ROOT}scenarios/programs/ls.strace`));
  await expect(page.locator("[data-figure=calls] dd")).toHaveText("39");
  await expect(page.locator("[data-figure=mapped] dd")).toHaveText("3.2M");
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
  await expect.poll(async () => (await server.api("GET", "machines")).length).toBe(1);
});

test("a picked scenario brings its view, and a failed expectation shows", async ({ app, page }) => {
  await app.open();
  await app.press("o");
  const scenario =
    'title: "<b>Mine</b>"\nview: {name: kernel, layers: [walk]}\nsteps:\n  - {do: owner(0), expect: 1}\n';
  await page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "my file.yaml", mimeType: "text/yaml", buffer: Buffer.from(scenario) });
  await expect(page.getByRole("heading", { name: "<b>Mine</b>" })).toBeVisible();
  await expect(page.locator(".layer-toggle[aria-expanded=true]")).toHaveText(["3"]);
  await page.getByRole("button", { name: "Run to the end" }).click();
  await expect(page.locator(".call .failed")).toContainText("64, expected 1");
});

test("a bad file is explained, and the machine stays", async ({ app, page }) => {
  await app.open();
  await app.press("ArrowRight");
  const id = await app.machine();
  await drop(page, "photo.png", Buffer.from([0x89, 0x50, 0, 0, 0, 1, 2, 3]));
  await expect(page.getByRole("alert")).toContainText("photo.png");
  await drop(page, "typo.yaml", Buffer.from("stpes:\n  - do: load(0)\n"));
  await expect(page.getByRole("alert")).toContainText(/line 1.*steps/);
  await app.press("ArrowRight");
  expect(await app.machine()).toBe(id);
});

test("the dialog boots a machine of another size", async ({ app, page }) => {
  await app.open();
  await page.getByRole("button", { name: "New machine" }).click();
  await page.getByRole("dialog").getByRole("spinbutton", { name: "Cores" }).fill("1");
  await page.getByRole("dialog").getByLabel("Memory").selectOption("64M");
  await page.getByRole("button", { name: "Boot" }).click();
  await expect(page.getByText("1 core · 64M")).toBeVisible();
});

test("the list of machines opens one and stops another", async ({ app, page, server }) => {
  await server.api("POST", "machines", { cores: 3 });
  await app.open();
  const first = await app.machine();
  for (const [entry, button] of [
    ["3 cores", "Open"],
    ["Your first mapping", "Stop"],
  ]) {
    await page.getByRole("button", { name: "New machine" }).click();
    await page.getByRole("button", { name: "Running machines" }).click();
    await page
      .locator(".machines li", { hasText: entry })
      .getByRole("button", { name: button })
      .click();
    await expect(page.locator(".machines li", { hasText: entry })).toHaveCount(0);
  }
  await expect(page.locator(".header")).toContainText("3 cores");
  expect((await server.api("GET", "machines")).map(({ id }) => id)).not.toContain(first);
});

test("opening the page more often than there may be machines still works", async ({
  app,
  server,
}) => {
  for (let i = 0; i < 8; i++) await server.api("POST", "examples/first-mapping");
  await app.open();
  await app.press("ArrowRight");
  expect(await app.title()).toBe("mmap begins");
});

test("when QEMU dies, the past stays and the last good step is one click away", async ({
  app,
  page,
  server,
}) => {
  await app.open();
  await app.press("Shift+ArrowRight");
  const { pid } = await server.api("GET", `machines/${await app.machine()}`);
  process.kill(pid, "SIGKILL");
  await expect(page.getByRole("alert")).toContainText("QEMU");
  await app.press("ArrowLeft");
  expect(await app.title()).toBe("The kernel notes the mapping");
  await click(app, /^Rewind to step/);
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
  await app.press("Shift+ArrowRight", 2);
  expect(await app.title()).toBe("load returns 7");
  await app.press("b");
  await click(app, "Start a new machine");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a killed server is reported, and after a restart the page carries on @long", async ({
  page,
}) => {
  let server = await Server.start();
  try {
    const app = new App(page, server);
    await app.open();
    await app.press("Shift+ArrowRight");
    await server.stop("SIGKILL");
    await expect(page.getByRole("alert")).toContainText("connection to the server is lost");
    await app.press("ArrowLeft");
    expect(await app.title()).toBe("The kernel notes the mapping");

    server = await Server.start(server.port);
    await expect(page.getByText("That machine is gone")).toBeVisible();
    await app.press("ArrowRight");
    expect(await app.title()).toBe("mmap begins");
  } finally {
    await server.stop();
  }
});

test("a panic shows its cause and its source line, and the past stays @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", {});
  await app.show(machine);
  for (const name of "abc") {
    await app.type(`${name} = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)`);
  }
  const { entities } = await server.api("GET", `machines/${machine.id}/state`);
  const leftLink = `${entities.tree["0x0"].root} + 24`;
  await app.type(`store(${leftLink}, 0xdead0000)`);
  await app.type("munmap(c, 4K)");

  await expect(page.locator(".banner").first()).toContainText("faulted on the address 0xdead00");
  await expect(page.locator(".excerpt.shown .current").first()).toContainText("tree_visit");
  await expect(page.locator(".call.current .call-result")).toHaveText("stopped with the machine");
  await expect(page.locator("button", { hasText: "Continue from here" })).toBeDisabled();
  await app.press("Shift+ArrowLeft", 2);
  await expect(page.locator(".strip .vma")).toHaveCount(3);
  await click(app, /^Rewind to step/);
  await app.type("munmap(c, 4K)");
  await expect(page.locator(".strip .vma")).toHaveCount(2);
});
