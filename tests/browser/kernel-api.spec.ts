import { expect, test } from "../../web/harness/test";
import { compareWithKernel } from "./comparing";

const MAP = "mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)";

test("mmap and munmap by hand are drawn as the kernel has them, line by line @long", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2, memory: "32M" });
  await app.show(machine);
  async function run(line) {
    await app.type(line);
    await expect(page.locator(".reply.failed")).toHaveCount(0);
    return compareWithKernel(app, machine.id);
  }
  expect((await run("a = reserve_range(8K)")).taken).toBe(1);
  expect((await run("v = new_vma(a, 8K, PROT_READ|PROT_WRITE)")).loose).toEqual(["8K rw-"]);
  await expect(page.locator(".loose-vmas strong")).toHaveText("v");
  await run("l = vma_lock(a)");
  await expect(page.locator(".reply")).toHaveText("= the VMA lock of bucket 0");
  expect((await run("write_lock(l)")).heldByHand).toEqual([[0, 0]]);
  expect(await run("insert(v)")).toMatchObject({ strip: ["8K rw-"], loose: [], taken: 0 });
  await run("unlock(l)");
  expect((await run("f = frames_alloc(0)")).frames).toContain("use-lent");
  await run("p = virt_to_phys(f)");
  expect((await run("set_pte(a, p | PTE_PRESENT | PTE_WRITABLE)")).walk[3].byHand).toBe(true);
  await expect(page.getByTestId("frame-user")).toContainText(
    "f, the application’s to free, mapped at a",
  );
  for (const line of ["write_lock(l)", "set_pte(a, 0)", "frames_free(f, 0)"]) await run(line);
  expect(await run("erase(v)")).toMatchObject({ strip: [], taken: 1 });
  expect((await run("free_range(a, 8K)")).frames).not.toContain("use-lent");
});

test("a form gives the reason for a refusal, and takes the lock that is missing @long", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "machines", { cores: 2, memory: "32M" }));
  await app.type("a = reserve_range(8K)");
  await app.type("v = new_vma(a, 8K, PROT_READ)");
  await page.getByRole("button", { name: "Form" }).click();
  const form = page.getByRole("dialog");
  await expect(form.getByRole("group", { name: "Kernel API" }).getByRole("radio")).toHaveCount(16);
  await form.getByRole("radio", { name: "insert" }).check();
  await expect(form.locator(".preview")).toHaveText("insert(v)");
  await form.getByRole("button", { name: "Run" }).click();
  await expect(form.getByRole("alert")).toHaveText(/ENOLCK.*VMA lock of bucket 0 for writing/);
  await form.getByRole("button", { name: "Take it" }).click();
  await expect(form.getByTestId("needs")).toContainText("Core 0 holds");
  await expect(page.locator(".calls code").nth(-2)).toHaveText("l = vma_lock(a)");
  await expect(page.locator(".calls code").last()).toHaveText("write_lock(l)");
  await form.getByRole("button", { name: "Run" }).click();
  await expect(page.locator(".strip .vma text")).toHaveText(["a", "8K r--"]);

  await app.type("load(a)", 1);
  await expect(page.locator(".runners")).toContainText("Waits for the VMA lock of bucket 0");
  await expect(page.locator(".blocked")).toHaveCSS("height", "1px");
  await expect(page.locator("[data-held]")).toContainText("1 waiting");
  await page.getByRole("button", { name: /^Unlock/ }).click();
  await expect(page.locator(".blocked")).toContainText("load(a) = 0");
  await expect(page.locator("[data-held]")).toHaveCount(0);

  await app.type("f = frames_alloc(2)");
  await page.getByRole("button", { name: "Form" }).click();
  for (const [call, lines] of [
    ["frames_free", "frames_free(f, 2)"],
    ["set_pte", "set_pte(a, 0)"],
    ["read_lock", "read_lock(l)"],
  ]) {
    await form.getByRole("radio", { name: call }).check();
    await expect(form.locator(".preview")).toHaveText(lines);
  }
  await form.getByRole("button", { name: /free-range lock/ }).click();
  await expect(form.locator(".preview")).toHaveText("m = free_ranges_lock(a) read_lock(m)");
});

test("an access that contradicts the table is flagged everywhere, and only then", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "machines", { cores: 2, memory: "32M" }));
  for (const line of [`a = ${MAP}`, "store(a, 7)"]) await app.type(line);
  const frame = await page.locator("[data-level='1'] .frame-link").textContent();
  await app.type("set_pte(a, 0)");
  await expect(page.locator(".stale-flag, .stale-access")).toHaveCount(0);
  await app.type("load(a)");
  await expect(page.locator(".reply")).toHaveText(/= 7\s+contradicts the page table/);
  await expect(page.locator(".call.current .stale-flag")).toBeVisible();
  await expect(page.getByTestId("stale-access")).toContainText(`core 0 reached frame ${frame}`);
  await app.press("v");
  await expect(page.locator(".tag.stale")).toBeVisible();
  await expect(page.locator(".frame.stale text")).toHaveText(["holds 7", frame]);
  await app.type("invlpg(a)");
  await expect(page.locator(".story.stale")).toHaveCount(0);
});

test("a lost compare-and-swap and its rollback show among the superblocks", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2, memory: "32M" });
  const post = (route, body) => server.api("POST", `machines/${machine.id}/${route}`, body);
  const fixed = "mmap(0x200040000000, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)";
  await post("calls", { do: "mmap(NULL, 2G, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)", hold: true });
  await post("advance", { probe: "superblock_reserve" });
  await post("calls", { do: fixed, core: 1 });
  await post("advance", { probe: "superblock_rollback" });
  await app.show(machine, "&detail=step");
  await expect(page.getByTestId("mishap")).toHaveText("Core 0 lost superblock 1 to core 1");
  await expect(page.locator(".superblocks canvas")).toHaveAttribute(
    "aria-label",
    /0: 254 reserved by core 0; 1: core 1/,
  );
  await app.press("ArrowRight");
  await expect(page.getByTestId("mishap")).toContainText("and gave back 1 other");
  await expect(page.locator(".superblocks canvas")).toHaveAttribute(
    "aria-label",
    "Superblocks. 1: core 1",
  );
});

test("an application's own steps are told apart, and its guard page is drawn", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { memory: "32M", app: "guard-pages" });
  await app.show(machine);
  await app.type(`a = ${MAP}`);
  await compareWithKernel(app, machine.id);
  await expect(page.locator(".strip .taken text")).toHaveText(["guard", "4K"]);
  await app.stepUntil(/^App · Leave a guard page/, "ArrowLeft");
  await expect(page.locator(".source h3")).toContainText("guest/apps/");
});
