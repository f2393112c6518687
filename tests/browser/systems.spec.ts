// The panel of the systems above the four layers, and the forms and menus that lead to them.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { App, expect, test } from "../../web/harness/test";
import { click, machineAfter, seriousFindings } from "./gestures";

const SMALL = { cores: 2, memory: "32M" };
const FILE = [
  'fd = open("data", 32K)',
  "a = mmap(NULL, 32K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)",
];
const VMCACHE = ['fd = open("table", 256K)', "base = vmcache_create(fd, 10, VMCACHE_EXMAP)"];

const panel = (page) => page.locator(".system-panel");
const cells = (page, name) => page.getByRole("slider", { name });
const counters = (page) => panel(page).locator(".system-counters li");
const walked = (page) => page.locator(".walk-layer .layer-summary");
const stateOf = async (server, { id }) =>
  (await server.api("GET", `machines/${id}/state`)).entities;

/** A line is for core 0, unless it is given as [core, line]. */
async function showAfter(app, config, lines) {
  const calls = lines.map((line) => (Array.isArray(line) ? line : [0, line]));
  const machine = await machineAfter(app.server, { ...SMALL, ...config }, calls);
  await app.show(machine);
  return machine;
}

/** What the first cells of a run say, as the keyboard goes through them. */
async function readCells(page, name, count) {
  const run = cells(page, name);
  await run.press("PageUp");
  const texts = [];
  for (let index = 0; index < count; index++) {
    await expect(run).toHaveAttribute("aria-valuenow", String(index));
    texts.push(await run.getAttribute("aria-valuetext"));
    await run.press("ArrowRight");
  }
  await run.blur();
  await page.keyboard.press("Escape");
  return texts;
}

test("the page cache shows an eviction, forwards and back, and leads to the page table", async ({
  app,
  page,
}) => {
  const uses = ["store(a, 7)", "load(a + 4K)", "load(a + 8K)", "load(a + 12K)"];
  await showAfter(app, { disk: "64K", resident_limit: 3, eviction: "fifo" }, [...FILE, ...uses]);
  await expect(counters(page)).toHaveText(["faults 4", "evictions 1", "reads 4", "writes 2"]);
  const pages = cells(page, "The file’s pages");
  await pages.click({ position: { x: 10, y: 10 } });
  await expect(pages).toHaveAttribute("aria-valuetext", /^Page 0: not resident.*begins with 7/);
  await expect(walked(page)).toContainText("a = 0x");
  await app.press("Shift+ArrowLeft");
  await expect(pages).toHaveAttribute("aria-valuetext", /^Page 0: in frame.*dirty.*begins with 0/);
});

test("a machine without a system has no panel, until a call makes one @long", async ({
  app,
  page,
}) => {
  await showAfter(app, {}, ["p = malloc(100)"]);
  await expect(panel(page)).toHaveCount(0);
  await expect(page.locator(".layer-toggle[aria-expanded=false]")).toHaveCount(0);
  await app.type("r = region_create(16K)");
  await expect(panel(page)).toHaveAttribute("data-system", "snapshots");
  await expect(page.locator(".frames-layer")).toBeInViewport({ ratio: 0.95 });
  await app.press("Shift+ArrowLeft");
  await expect(panel(page)).toHaveCount(0);
});

test("the clock's hand and the accessed bits are the kernel's @long", async ({
  app,
  page,
  server,
}) => {
  const uses = [0, 1, 2, 3, 1, 4].map((each) => `store(a + ${4 * each}K, ${each + 10})`);
  const machine = await showAfter(app, { disk: "64K", resident_limit: 3 }, [...FILE, ...uses]);
  const { page_cache, cached_page } = await stateOf(server, machine);
  await expect(page.locator(".dial .hand")).toHaveAttribute(
    "data-hand",
    String(Number(page_cache["0x0"].hand ?? 0)),
  );
  const slots = await readCells(page, "The page cache", 3);
  expect(
    slots.map((text) =>
      text
        .match(/block (\d+), in frame (\w+)/)
        .slice(1)
        .map(Number),
    ),
  ).toEqual(
    ["0x0", "0x1", "0x2"].map((slot) =>
      [cached_page[slot].block, cached_page[slot].frame].map(Number),
    ),
  );
  // Page 1 was used again, so it had its second chance and page 2 went.
  expect(slots[1]).toMatch(/^Page 1 of data.*not accessed, dirty$/);
  expect(slots[2]).toMatch(/^Page 4 of data.*, accessed, dirty$/);
  await app.stepUntil("Evict the page", "ArrowLeft");
  await expect(page.locator(".right")).toContainText(/Cache slot 2\s*page 2 of data → empty/);
});

test("vmcache shows each word, its holders and a wait for a page @long", async ({ app, page }) => {
  await showAfter(app, { disk: "1M" }, [
    ...VMCACHE,
    "vmcache_resize(3, 8K)",
    "vmcache_fix(0)",
    "vmcache_fix_shared(1)",
    [1, "vmcache_fix_shared(1)"],
    "vmcache_read(3)",
  ]);
  expect(await readCells(page, "vmcache’s pages", 5)).toEqual([
    "Page 0: Locked, version 0, dirty, fixed by core 0",
    "Page 1: Shared 2, version 1, fixed by cores 0, 1",
    "Page 2: Evicted, version 0",
    "Page 3: Unlocked, version 2, 8K",
    "Page 3: Unlocked, version 2, 8K",
  ]);
  await expect(page.locator(".dial text")).toHaveText(["0", "1", "3"]);
  await app.type("vmcache_unfix(0)");
  await app.stepUntil("Unfix", "ArrowLeft");
  await expect(page.locator(".right")).toContainText(/Page 0\s*Locked → Unlocked/);
  await app.type("vmcache_fix(0)", 0);
  await app.type("vmcache_fix(0)", 1);
  await expect(page.locator(".right")).toContainText("vmcache’s page 0, fixed by core 0");
  await page.getByRole("radio", { name: "exmap" }).click();
  await expect(counters(page).first()).toHaveText("in the pool 10");
});

test("the B+tree's leaves hold the keys in order, and a node leads to its page @long", async ({
  app,
  page,
}) => {
  const keys = [50, 20, 80, 10, 60, 30, 90, 40, 70];
  await showAfter(app, { disk: "1M" }, [
    ...VMCACHE,
    "btree_open(4)",
    ...keys.map((key) => `btree_insert(${key}, 1)`),
  ]);
  const nodes = page.locator(".btree .keys");
  const [root, ...leaves] = await nodes.allTextContents();
  expect(leaves.join(" ")).toBe(keys.toSorted().join(" "));
  expect(root.split(" ").slice(1)).toEqual(leaves.slice(1).map((leaf) => leaf.split(" ")[0]));
  await page.locator(".btree [data-page='2']").press("Enter");
  await expect(cells(page, "vmcache’s pages")).toHaveAttribute("aria-valuenow", "2");
  await expect(page.locator(".walk")).toContainText("Frame + offset");
  await app.press("Escape");
  await app.stepUntil("Split a node", "ArrowLeft");
  await expect(page.locator(".btree .shape.changed")).toHaveCount(2);
  await expect(panel(page)).toHaveAttribute("data-system", "vmcache");
});

test("exmap shows a theft, and one shootdown for a batch @long", async ({ app, page }) => {
  await showAfter(app, {}, [
    "x = exmap_create(64K, 12)",
    [1, "exmap_alloc(x, 16K)"],
    [1, "exmap_free(x, 12K)"],
  ]);
  const lists = page.getByRole("list", { name: "Interfaces" }).getByRole("listitem");
  await expect(lists).toHaveText([/4 free/, /7 free1 steal, last from 0/]);
  await expect(panel(page)).toContainText("3 frames unmapped in 1 batch, 1 shootdown");
  expect(
    (await readCells(page, "exmap’s surface", 5)).map((text) => text.includes("in frame")),
  ).toEqual([false, false, false, true, false]);
  await app.stepUntil(/^Shoot down/, "ArrowLeft");
  await expect(lists.last()).toContainText("4 free + 3");
  await app.stepUntil("Steal frames", "ArrowLeft");
  await expect(lists).toHaveText([/loses to 1/, /steals from 0/]);
});

test("snapshots share a frame until it is copied, with the kernel's counts @long", async ({
  app,
  page,
}) => {
  await showAfter(app, {}, [
    "r = region_create(8K, SNAPSHOT_PARALLEL)",
    "touch(r, 8K)",
    "s = snapshot_create()",
    "t = snapshot_create()",
    "region_add(r + 4K, 5)",
  ]);
  const boxes = page.locator(".snapshot-matrix .shape title");
  await expect(boxes).toHaveText([
    /^Page 0 of r: .* 3 references, read only/,
    /^Page 1 of r: .* 1 reference, writable/,
    /^Page 1 of t: .* 2 references, read only/,
  ]);
  await expect(panel(page).getByRole("img", { name: "on", exact: true })).toHaveCount(1);
  await page.getByRole("button", { name: /^Page 1 of t/ }).click();
  await expect(page.getByTestId("frame-user")).toContainText("shared by 2 entries");
  await app.press("Shift+ArrowLeft");
  await expect(boxes).toHaveText([/3 references/, /3 references/]);
});

const MALLOCS = [
  "a = malloc(100)",
  "b = malloc(100)",
  "c = malloc(100)",
  "d = malloc(100)",
  "free(b)",
];
const strip = (page) => page.locator(".strip-blocks .chip b");
const list = (page, name) => page.locator(`[data-list=${name}] .chip`);
const HEAP_CHECKS = {
  bootalloc: (page) => expect(strip(page)).toHaveText(["a", "lost", "c", "d", "untouched"]),
  async buddy(page) {
    await expect(page.locator("[data-order='0'] .shape title")).toHaveText([
      /records/,
      /as a/,
      /free/,
      /as c/,
      /as d/,
      /free/,
    ]);
    await expect(page.locator("[data-order='0'] .free-list")).toHaveText("+0x2000 → +0x5000");
  },
  async tlsf(page) {
    await expect(strip(page)).toHaveText(["a", "free", "c", "d", "free"]);
    await expect(page.locator("[data-row='0'] .bit-row")).toHaveAccessibleName("Columns 7");
    await expect(page.locator("[data-row='0'] .chip")).toHaveText("112 B +0x90");
  },
  async tinyalloc(page) {
    await expect(list(page, "used").locator("code")).toHaveText(["d", "c", "a"]);
    await expect(list(page, "free")).toHaveText("112 B +0xc070");
    await expect(page.locator("[data-list=fresh]")).toContainText("2,044 descriptors");
  },
  async mimalloc(page, app) {
    await expect(list(page, "local_free")).toHaveCount(1);
    await expect(list(page, "thread_free")).toHaveCount(0);
    await app.type("free(c)", 1);
    await expect(list(page, "thread_free")).toHaveCount(1);
  },
  app: (page) =>
    expect(strip(page).filter({ hasNotText: "not given" })).toHaveText(["a", "c", "d"]),
};

for (const [heap, check] of Object.entries(HEAP_CHECKS)) {
  test(`the heap ${heap} is drawn, and follows a malloc @long`, async ({ app, page }) => {
    const config = { heap, heap_size: "8M", app: heap === "app" ? "size-classes.c" : "none" };
    await showAfter(app, config, MALLOCS);
    await expect(counters(page).first()).toHaveText("blocks 3");
    await check(page, app);
    await app.type("e = calloc(5, 20)");
    await app.stepUntil("The block is handed out", "ArrowLeft");
    await expect(page.locator(".right")).toContainText(/Block e\s*allocator’s → program’s/);
    await expect(walked(page)).toContainText("e = 0x");
  });
}

for (const [colorScheme, width, height] of [
  ["light", 1440, 900],
  ["dark", 1280, 720],
] as const) {
  test(`each system's tab fits and passes axe, ${colorScheme} at ${width} @long`, async ({
    app,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await showAfter(app, { disk: "1M", heap: "tlsf", resident_limit: 4 }, [
      ...[...VMCACHE, "btree_open(4)", "btree_insert(1, 1)", ...FILE, "store(a, 1)"],
      ...["r = region_create(64K)", "store(r, 1)", "s = snapshot_create()", "p = malloc(64)"],
    ]);
    await app.press("ArrowLeft", 3);
    await expect(page.locator(".header > *").last()).toBeInViewport({ ratio: 1 });
    for (const name of ["Files", "vmcache", "exmap", "Snapshots", "Heap: tlsf"]) {
      await panel(page).getByRole("radio", { name }).click();
      expect(await panel(page).evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
      await expect(page.locator(".walk")).toBeInViewport({ ratio: 1 });
      expect(await seriousFindings(page, ".system-panel")).toEqual([]);
    }
  });
}

test("the dialog boots a disk, the form opens a file, and the menu gives the image @long", async ({
  app,
  page,
}) => {
  await showAfter(app, {}, []);
  await click(app, /New machine/);
  await page.getByLabel(/^Disk/).selectOption("256K");
  await page.getByLabel("Resident limit").fill("5");
  await page.getByLabel(/^Eviction/).selectOption("fifo");
  await page.locator("select[name=heap]").selectOption("buddy");
  await page.getByLabel(/^Heap size/).selectOption("1M");
  await click(app, "Boot");
  await expect(page.locator(".config-tag")).toHaveText(["Disk: 256K", "buddy"]);
  const wanted = {
    disk: "256K",
    resident_limit: 5,
    eviction: "fifo",
    heap: "buddy",
    heap_size: "1M",
  };
  expect((await app.server.api("GET", "machines")).at(-1).config).toMatchObject(wanted);

  await click(app, "Form");
  await page.getByRole("radio", { name: "Systems" }).click();
  await page.getByLabel("name", { exact: true }).fill("notes");
  await expect(page.locator(".preview")).toHaveText('d = open("notes", 64K)');
  await page.getByRole("dialog").getByRole("button", { name: "Run" }).click();
  await expect(panel(page)).toContainText("notes fd 3 · 64K");
  await app.stepUntil("Create the file", "ArrowLeft");
  await expect(page.locator(".right")).toContainText("“notes” gets 64 KiB");
  for (const line of [FILE[1].replace("fd", "d"), "store(a, 1234)", "fsync(d)"])
    await app.type(line);

  await click(app, "Save the journal or the disk");
  const saved = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: /^Download the disk image/ }).click();
  const image = readFileSync(await (await saved).path());
  expect([image.length, image.readUInt32LE(4096)]).toEqual([256 * 1024, 1234]);

  await page.getByRole("radio", { name: "Compare" }).click();
  await click(app, /Run it on another kernel/);
  await page.getByRole("menuitem", { name: /^Allow 6 frames/ }).click();
  await expect(page.locator("main")).toContainText("fifo with 6 frames + buddy heap of 1M");
});

test("a link, an offline page and a figure have the panel too @long", async ({
  app,
  page,
  browser,
  server,
}) => {
  await showAfter(app, { disk: "1M", heap: "tlsf", heap_size: "1M" }, [
    ...VMCACHE,
    "btree_open(4)",
    "btree_insert(17, 1)",
  ]);
  await app.stepUntil("Write the leaf", "ArrowLeft");
  const [text, position] = [await panel(page).textContent(), await app.position()];
  await app.press("x");
  await expect(page.getByLabel("Share link")).toHaveValue(/journal=/);
  const link = await page.getByLabel("Share link").inputValue();
  async function save(name) {
    const saved = page.waitForEvent("download");
    await page.getByRole("dialog").getByRole("button", { name }).click();
    const file = test.info().outputPath((await saved).suggestedFilename());
    await (await saved).saveAs(file);
    return file;
  }
  await page.getByRole("radio", { name: "Figure" }).click();
  await page.getByRole("dialog").getByRole("radio", { name: "System" }).click();
  await expect(page.locator(".figure-preview img")).toBeVisible();
  expect(readFileSync(await save("Save SVG"), "utf8")).toMatch(/>17<.*State words/s);
  await page.getByRole("radio", { name: "Offline page" }).click();
  const file = await save(/^Save/);

  const context = await browser.newContext({ viewport: page.viewportSize() });
  const reader = new App(await context.newPage(), server);
  await reader.open(new URL(link).hash);
  await expect(panel(reader.page)).toHaveText(text);
  await context.setOffline(true);
  await reader.page.goto(`${pathToFileURL(file).href}#v=1&view=kernel&step=${position}`);
  await reader.ready();
  await expect(panel(reader.page)).toHaveText(text);
  await context.close();
});

test("a B+tree of thousands of pages is counted live, and can be inspected @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await showAfter(app, { disk: "64M", memory: "64M" }, [
    'fd = open("table", 32M)',
    "vmcache_create(fd, 512, VMCACHE_EXMAP)",
    "btree_open(4)",
  ]);
  await page.getByRole("radio", { name: "Live" }).click();
  await page.getByLabel("Count").fill("2000");
  await click(app, /^btree/);
  await expect(page.getByTestId("run-time")).toContainText("Finished");
  await expect(page.getByRole("region", { name: "vmcache" })).toContainText(/evictions [1-9]/);
  await click(app, /Pause and inspect/);
  await app.type("btree_lookup(1)");
  const { btree } = await stateOf(server, machine);
  expect(Number(btree["0x0"].pages)).toBeGreaterThan(1000);
  await expect(page.locator(".btree h3")).toContainText(
    `${Number(btree["0x0"].pages).toLocaleString("en-US")} nodes`,
  );
  await expect(page.locator(".btree .shape.selected")).toHaveCount(1);
  expect(await page.locator(".btree .shape").count()).toBeLessThan(80);
});
