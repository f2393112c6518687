import { expect, test } from "../../web/harness/test";
import { compareWithKernel } from "./comparing";
import { drawnHeap } from "./drawn";
import { expectedHeap } from "./expected";

const map = (size) => `mmap(NULL, ${size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)`;

test("the heap takes the bucket's place, and shows the kernel's pools and chunks", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2, memory: "32M" });
  await app.show(machine);
  async function run(line) {
    await app.type(line);
    const heap = await drawnHeap(page);
    expect(heap).toEqual(
      expectedHeap(await server.api("GET", `machines/${machine.id}/state`), heap),
    );
    return heap;
  }
  expect((await run("p = malloc(100)")).pools).toHaveLength(13);
  for (const line of ["q = malloc(100)", "r = malloc(100)", "s = malloc(2000)"]) await run(line);
  expect((await run("free(q)")).chunks).toEqual([0, 2]);
  await expect(page.locator(".chunk.used .top")).toHaveText(["p", "r"]);
  await expect(page.getByTestId("frame-user")).toContainText("a heap page");
  expect((await run("free(s)")).page).toBeNull();

  await app.type("big = malloc(8K)");
  await expect(page.locator(".strip .vma .top")).toHaveText("big · heap");
  await compareWithKernel(app, machine.id);
});

test("a 2 MiB page is one entry and one row until it is split", async ({ app, page, server }) => {
  const machine = await server.api("POST", "machines", { cores: 2, memory: "32M" });
  await app.show(machine);
  for (const line of [`a = ${map("2M")}`, "madvise(a, 2M, MADV_HUGEPAGE)", "store(a + 12K, 7)"])
    await app.type(line);
  const whole = await compareWithKernel(app, machine.id);
  expect(whole.walk.map(({ present }) => present)).toEqual([true, true, true, false]);
  expect(new Set(whole.frames)).toEqual(new Set(["use-data"]));
  await expect(page.getByTestId("physical")).toHaveText(`${whole.walk[2].frame} + 0x3000`);
  await app.press("v");
  await expect(page.locator(".page.mapped .top")).toHaveText(["a · 2 MiB page"]);
  await expect(page.locator(".frame.data .top")).toHaveText(["a+12K: holds 7"]);
  await app.press("v");

  await app.type("munmap(a + 4K, 4K)");
  await app.type("load(a + 12K)");
  const split = await compareWithKernel(app, machine.id);
  expect(split.walk.map(({ present }) => present)).toEqual([true, true, true, true]);
  expect(split.frames.filter((use) => use === "use-data")).toHaveLength(511);
});

test("the baseline shows its tree, its search, its queue and its pools", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", {
    cores: 3,
    memory: "32M",
    design: "global",
  });
  await app.show(machine, "&detail=step");
  await compareWithKernel(app, machine.id);
  for (const line of [
    `a = ${map("4K")}`,
    `b = ${map("8K")}`,
    `c = ${map("4K")}`,
    "store(b, 1)",
    "munmap(b, 8K)",
  ]) {
    await app.type(line, line.length % 3);
    await compareWithKernel(app, machine.id);
  }
  await app.type(`d = ${map("8K")}`, 0, "Shift+Enter");
  await app.stepUntil("Try a gap");
  await app.press("ArrowRight");
  await compareWithKernel(app, machine.id);
  await expect(page.locator(".hole-row")).toHaveText([/below a.*too small/, /below c8K.*fits/]);
  await expect(page.locator(".strip .searched .top")).toHaveText(["a", "c"]);
  await expect(page.locator(".node.searched")).toHaveCount(2);

  await app.type("load(a)", 1);
  await app.type("load(c)", 2);
  await expect(page.getByTestId("gate")).toHaveText(/core 0\s*writing/);
  await expect(page.getByTestId("queue").locator(".badge")).toHaveText(["core 1", "core 2"]);
});

test("a free run too large to send is crossed in both directions", async ({
  app,
  page,
  server,
}) => {
  const { id } = await server.api("POST", "machines", { cores: 1, memory: "32M" });
  await server.api("POST", `machines/${id}/workload`, { name: "fill", count: 5000 });
  await expect
    .poll(async () => (await server.api("GET", `machines/${id}`)).live?.running)
    .toBe(false);
  const { steps } = await server.api("POST", `machines/${id}/pause`);
  expect(
    (await server.api("GET", `machines/${id}/steps?start=${steps - 1}`)).steps[0].changes,
  ).toBeNull();
  const count = Number(
    (await server.api("GET", `machines/${id}/state`)).entities.tree["0x0"].count,
  );
  await app.show({ id }, "&step=0");
  const summary = page.locator(".bucket-layer .layer-summary");
  const shows = (vmas) => expect(summary).toContainText(`in ${vmas.toLocaleString("en-US")} VMAs`);
  for (const key of ["End", "Home", "End"]) {
    await app.press(key);
    await shows(key === "End" ? count : 0);
  }
  await app.type(map("4K"));
  await shows(count + 1);
});
