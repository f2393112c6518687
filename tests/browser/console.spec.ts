import { expect, test } from "../../web/harness/test";

test.beforeEach(async ({ app, server }) => {
  await app.show(await server.api("POST", "machines", { cores: 2, memory: "32M" }));
});

test("the console completes, shows the signature and remembers", async ({ app, page }) => {
  const line = page.getByLabel("Call to run");
  await line.pressSequentially("own");
  await expect(page.getByRole("option", { name: /^owner/ })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(line).toHaveText("owner(");
  await expect(page.locator(".signature .active")).toHaveText("addr");
  await line.pressSequentially("4096)");
  await app.press("Enter");
  await expect(page.locator(".reply")).toHaveText("= 64");
  await page.keyboard.press("ArrowUp");
  await expect(line).toHaveText("owner(4096)");
});

test("a typo is explained and stays for mending; markup stays text", async ({ app, page }) => {
  await app.type("mmpa(NULL, 4K)");
  await expect(page.locator(".reply")).toContainText("mmap");
  await expect(page.getByLabel("Call to run")).toHaveText("mmpa(NULL, 4K)");
  await app.type("<img src=x>");
  await expect(page.locator(".reply.failed")).toBeVisible();
  await expect(page.locator(".console img")).toHaveCount(0);
  expect(await app.position()).toBe(0);
});

test("a busy core and a lack of memory each offer a way on @long", async ({ app, page }) => {
  await app.type("a = mmap(NULL, 64M, PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)", 0, "Shift+Enter");
  await app.type("touch(0x20003c000000, 64M)");
  await expect(page.locator(".reply")).toContainText("EBUSY");
  await page.getByRole("button", { name: "Let it finish" }).click();
  await expect(page.getByTestId("title")).toHaveText("mmap returns 0x2000_3c00_0000");
  await page.getByRole("button", { name: "Run the call" }).click();
  await expect(page.locator(".reply")).toContainText("ENOMEM: Frames");
  await app.type("munmap(a, 64M)");
  await expect(page.getByTestId("title")).toHaveText("munmap returns 0");
});

test("the form writes a call and runs it on the chosen core", async ({ page }) => {
  await page.getByRole("button", { name: "Form" }).click();
  const form = page.getByRole("dialog");
  await form.getByLabel("length").fill("8K");
  await form.getByRole("button", { name: "PROT_WRITE" }).click();
  await form.getByLabel("Core that makes the call").selectOption("1");
  await form.getByRole("button", { name: "Run" }).click();
  await expect(page.locator(".strip .vma text")).toHaveText(["p", "8K r--"]);
  await expect(page.locator(".bucket-layer h2")).toHaveText("Bucket of core 1");
});

test("a lock shows who holds it and who awaits it", async ({ app, page }) => {
  await app.type("a = mmap(NULL, 8K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)");
  await app.type("munmap(a, 4K)", 0, "Shift+Enter");
  await app.stepUntil("Split the VMA");
  await app.type("load(a)", 1);
  await expect(page.locator(".lock").first()).toHaveText(
    "write-locked by core 0 · awaited by core 1",
  );
  await expect(page.locator(".reply")).toContainText("waits for the VMA lock of bucket 0");
});
