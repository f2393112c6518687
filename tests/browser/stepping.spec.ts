import { expect, test } from "../../web/harness/test";
import { drawn } from "./drawn";
import { expected } from "./expected";

const MAP = "mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)";

test("the picture equals the kernel's snapshot at every step, forwards and back", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 4 });
  await app.show(machine, "&detail=step");
  const snapshots = new Map();
  const titles = [];

  async function compareWith(snapshot) {
    const picture = await drawn(page);
    expect(picture, `step ${snapshot.step}`).toEqual(expected(snapshot, picture));
    return picture;
  }

  /** Holds the live kernel at each step of a call, and asks it for a fresh snapshot there. */
  async function stepThrough(line, core) {
    await app.type(line, core, "Shift+Enter");
    for (;;) {
      const snapshot = await server.api("GET", `machines/${machine.id}/state`);
      expect(await app.position()).toBe(snapshot.step);
      snapshots.set(snapshot.step, snapshot);
      const picture = await compareWith(snapshot);
      titles.push(await app.title());
      if (/returns|fails/.test(titles.at(-1))) return picture;
      await expect(page.getByTestId("liveness")).toHaveText("Live · held in a call");
      await app.press("ArrowRight");
    }
  }

  snapshots.set(0, await server.api("GET", `machines/${machine.id}/state`));
  const mapped = await stepThrough(`a = ${MAP}`, 0);
  const a = BigInt((await server.api("GET", `machines/${machine.id}`)).names.a);
  expect(mapped).toMatchObject({ address: a, bucket: 0, strip: ["16K rw-"] });
  expect(mapped.walk.map(({ present }) => present)).toEqual([false, false, false, false]);

  const touched = await stepThrough("store(a + 4K, 7)", 1);
  expect(touched).toMatchObject({ address: a + 4096n, bucket: 0 });
  expect(touched.walk.map(({ present }) => present)).toEqual([true, true, true, true]);
  expect(touched.frames.filter((use) => use === "use-data")).toHaveLength(1);
  await expect(page.getByTestId("bytes")).toHaveText("07 00 00 00 00 00 00 00");
  await expect(page.getByTestId("cached")).toHaveText(/of\s*core 1\s*\(derived\)/);

  const unmapped = await stepThrough("munmap(a + 4K, 4K)", 2);
  expect(unmapped.strip).toEqual(["4K rw-", "8K rw-"]);
  expect(unmapped.frames).not.toContain("use-data");
  await expect(page.getByTestId("shootdown")).toContainText("3 of 3 answered");
  await expect(page.getByTestId("cached")).toContainText("no core");
  expect(titles).toEqual(
    expect.arrayContaining(["Page fault", "Split the VMA", "Answer the shootdown"]),
  );

  const positions = [...snapshots.keys()].reverse();
  for (const position of positions.slice(1)) {
    await app.press("ArrowLeft");
    expect(await app.position()).toBe(position);
    await compareWith(snapshots.get(position));
  }
  await expect(page.getByTestId("liveness")).toContainText("Past");
  await app.press("End");
  await compareWith(snapshots.get(positions[0]));
  expect((await server.api("GET", `machines/${machine.id}`)).steps).toBe(positions[0]);
});

test("a newcomer needs only one button to see mmap, the fault and the retry", async ({
  app,
  page,
}) => {
  await app.open();
  const entries = page.locator(".entry.filled");
  async function nextUntil(title) {
    while (!(await app.title()).match(title)) {
      await page.getByRole("button", { name: /^(Start|Next)$/ }).click();
      await app.settled();
      expect(await page.locator(".basics, .right").allInnerTexts()).not.toContainEqual(
        expect.stringMatching(/VMA|TLB|MMU|bucket|superblock|LLFree|\block|shootdown/),
      );
    }
  }
  await nextUntil(/mmap returns/);
  await expect(page.locator(".page.mapped .top")).toHaveText(["a", "a+4K", "a+8K", "a+12K"]);
  await expect(page.getByTestId("table-verdict")).toHaveText("unchanged by this line");
  await nextUntil(/^Page fault/);
  await nextUntil(/decides: allowed/);
  await expect(entries).toHaveCount(0);
  await nextUntil(/tries again/);
  await expect(entries).toHaveCount(1);
  await nextUntil(/load returns 7/);
  await expect(page.locator(".frame.data .top")).toHaveText("a: holds 7");
  await expect(page.getByTestId("announcement")).toContainText("load returns 7");
  await nextUntil(/munmap returns 0/);
  await expect(page.locator(".page.mapped, .entry.filled, .frame.data")).toHaveCount(0);
});

test("the source pane shows the line of the step's own probe", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "examples/first-mapping"), "&detail=phase");
  await app.stepUntil("Insert the VMA");
  await expect(page.locator(".excerpt.shown .current").first()).toContainText("Probe::vma_insert");
  await expect(page.locator(".excerpt.shown .current").first()).toBeInViewport();
  await expect(page.locator(".changes li").first()).toHaveText(/VMA a\s*none → 16K, rw-/);
});

test("a selection moves all layers, and leads back to its last change", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "machines", {}));
  await app.type(`a = ${MAP}`, 0);
  await app.type("store(a + 8K, 9)", 3);
  await app.type(`b = ${MAP}`, 2);
  await expect(page.locator(".bucket-layer h2")).toHaveText("Bucket of core 2");

  await page.getByLabel("Go to an address").fill(" 0x2000_3fff_e000 ");
  await app.press("Enter");
  await expect(page.locator(".bucket-layer h2")).toHaveText("Bucket of core 0");
  await expect(page.getByTestId("frame-user")).toContainText("mapped at a+8K");

  await page.locator("[data-level='1'] .frame-link").click();
  await app.press("l", 2);
  await expect(page.locator(".caption .badge")).toHaveText("core 3");
  await expect(page.getByTestId("frame-user")).toContainText("taken by a running call");
  await app.press("Escape");
  await app.press("End");
  await expect(page.locator(".bucket-layer h2")).toHaveText("Bucket of core 2");
});

test("playing runs to the end, and the scrubber and the step field go back @long", async ({
  app,
  page,
}) => {
  await app.open();
  await page.getByLabel("Speed").selectOption("16");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await expect(page.getByTestId("title")).toHaveText("munmap returns 0");
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await page.getByLabel("Position in time").fill("0");
  await expect(page.getByTestId("title")).toHaveText("Nothing is mapped yet");
  await page.locator("#position").fill("1");
  await app.press("Enter");
  await expect(page.getByTestId("title")).toHaveText("mmap begins");
});
