// Writing, building, calling and stepping an application in the page.

import { expect, test } from "../../web/harness/test";
import { currentFrame, currentLine, halted, local } from "./debugging";
import { click, drop, seriousFindings } from "./gestures";
import { choose, fileName } from "./scripting";

const editor = (page) => page.getByRole("textbox", { name: "Application" });
const below = (page) => page.getByRole("region", { name: "Build and calls" });
const state = (page) => page.locator(".build-state");
const shownLine = (page) => page.locator(".excerpt.shown .current").first();

async function openTab(page) {
  await page.keyboard.press("u");
  await expect(editor(page)).toBeFocused();
}

async function write(page, source) {
  await editor(page).press("Control+a");
  await page.keyboard.insertText(source);
}

async function build(page, outcome = "Built") {
  const answer = page.waitForResponse((each) => each.request().method() === "POST");
  await editor(page).press("Control+Enter");
  await answer;
  await expect(state(page)).toContainText(outcome);
}

const saved = (page, name) =>
  page.evaluate((key) => JSON.parse(localStorage[key]).source, `pagewalk-app:${name}`);

test("an example is built, called and stepped at its lines, and its crash is rewound @long", async ({
  app,
  page,
}) => {
  await app.open();
  await app.press("v");
  await openTab(page);
  await expect(fileName(page)).toHaveValue("lazy-squares.c");
  await build(page);
  await expect(page.locator(".config-tag")).toHaveText("lazy-squares.c");
  await click(app, "Run make_table");
  await expect(below(page).locator(".outcome")).toHaveText(/^= 0x2000_/);
  await click(app, "Step into square");
  await app.stepUntil("App · Fill the page");
  await expect(page.locator(".caption")).toContainText("gets the squares from 12,288 on");
  await expect(page.locator(".reached.there")).toContainText('probe("Fill the page');
  expect(await seriousFindings(page, ".bench")).toEqual([]);

  await click(app, "Close the workbench");
  await expect(shownLine(page)).toContainText('probe("Fill the page');
  await app.press("Shift+ArrowRight");
  expect(await app.title()).toBe("square returns 152,399,025");

  await page.getByLabel("Call to run").pressSequentially("squ");
  await expect(page.getByRole("option", { selected: true, name: /^square/ })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(page.locator(".console .signature")).toContainText("Reads one entry");
  await page.keyboard.type("8, 0)\n");
  await page.getByRole("button", { name: /^Show lazy-squares\.c:\d+$/ }).click();
  await expect(shownLine(page)).toContainText("long square(");
  await openTab(page);
  await expect(page.locator(".marked-line", { hasText: "long square(" })).toHaveAttribute(
    "data-message",
    /Crashed here: SIGSEGV on reading 0x8\.$/,
  );

  await click(app, /^Rewind/);
  await expect(state(page)).toContainText("Built");
  await click(app, "Fill in a call");
  await page.getByRole("radio", { name: "square" }).check();
  await page.getByLabel("index").fill("9");
  await page.getByRole("dialog").getByRole("button", { name: "Run" }).click();
  await expect(page.locator(".console .reply")).toHaveText("= 81");
});

const BROKEN = `#include <pagewalk.h>
int first(void) { return nope; }

// <b>Größe</b>
int twice(int n) { return core_count(n); }
`;

test("a dropped file's errors are whole and at their lines, and completion mends it @long", async ({
  app,
  page,
}) => {
  await app.open();
  const before = await app.machine();
  await drop(page, "My Lab.CC", Buffer.from(`\ufeff${BROKEN.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(fileName(page)).toHaveValue("My Lab.cc");
  await build(page, "2 errors");
  await expect(page.locator(".marked-line")).toHaveText([/^int first/, /^int twice/]);
  await expect(page.locator(".compiler-output")).toContainText(
    /:2:26: error.*nope.*:5:27: error.*pagewalk\.h:\d+:\d+: note.*2 errors generated/s,
  );
  expect(await seriousFindings(page, ".bench")).toEqual([]);
  expect(await app.machine()).toBe(before);

  // Several lines at once, as from an input method, must not cost the empty line below a mark.
  await editor(page).press("Control+End");
  await page.keyboard.insertText("int a;\nint b;\n");
  expect(await saved(page, "My Lab.cc")).toBe(`${BROKEN}int a;\nint b;\n`);

  async function mend(line, typed) {
    await below(page)
      .getByRole("button", { name: `in line ${line}` })
      .click();
    await page.keyboard.press("Shift+End");
    await page.keyboard.type(typed);
  }
  await mend(5, "2 * n; }");
  await mend(2, "core_cou");
  await expect(page.getByRole("option", { selected: true, name: /^core_count/ })).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.type("(); }");
  await build(page);
  await expect(below(page)).toContainText("<b>Größe</b>");
  await click(app, "Run all");
  await expect(below(page).locator(".outcome")).toHaveText(["= 4", "= 2"]);
});

const WITH_A_WORKLOAD = `#include <pagewalk.h>
int never(void) { int unset; return unset; }
`;

test("a hook completes as it is declared, and only its workload is offered @long", async ({
  app,
  page,
}) => {
  await app.open();
  await page.getByRole("radio", { name: "Live" }).click();
  await expect(page.locator(".cards strong")).toContainText(["mixed", "clear"]);
  await expect(page.locator(".cards strong", { hasText: /^app$/ })).toHaveCount(0);
  await openTab(page);
  await page.getByRole("radio", { name: "pagewalk.h" }).click();
  const header = page.getByRole("textbox", { name: "pagewalk.h" });
  await header.pressSequentially("qqq");
  await expect(header).toContainText(/^\/\/ The kernel API/);
  await expect(header).not.toContainText("qqq");

  await write(page, WITH_A_WORKLOAD);
  await page.keyboard.type("app_work");
  await expect(page.getByRole("option", { selected: true, name: /^app_workload/ })).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.type("free(malloc(");
  await expect(page.locator(".name-help .active")).toHaveText("size");
  await page.keyboard.type("count)); return true;");
  await build(page);
  await expect(page.locator(".marked-line.warning")).toContainText("int never");
  await expect(page.locator(".cards strong", { hasText: /^app$/ })).toBeVisible();
  await click(app, "Run the workload");
  await expect(page.getByTestId("run-time")).toContainText("Running for");
  await click(app, "Run never");
  await expect(page.getByTestId("title")).toContainText(/never returns/);
});

test("every example builds, and the lines that it advises do what it says @long", async ({
  app,
  page,
}) => {
  await app.open();
  await openTab(page);
  for (const [title, last] of [
    [/computes itself/, /^= 2$/],
    [/use after free/, /^SIGSEGV/],
    [/placement policy/, /^= 0x2000_3/],
  ]) {
    await choose(page, "Examples", title);
    await build(page);
    await click(app, "Run all");
    await expect(below(page).locator(".trial").last().locator(".outcome")).toHaveText(last);
  }
  await choose(page, "Files", "New");
  await build(page);
  await click(app, "Run fill");
  await expect(below(page).locator(".outcome")).toHaveText(/^= 0x/);
});

test("a scenario's application opens in gdb and in the editor, and an edit shows its own lines @long", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "examples/own-faults"));
  await app.stepUntil("App · Fill the page");
  await app.press("h");
  await halted(page);
  await expect(currentLine(page)).toContainText('probe("Fill the page');
  await expect(currentFrame(page)).toContainText("fill_page");
  await expect(local(page, "first")).toContainText(/12288|0x3000/);

  await page.keyboard.press("Escape");
  await openTab(page);
  await choose(page, "Files", "New");
  await click(app, "Edit it");
  await expect(fileName(page)).toHaveValue("lazy-squares.c");
  await editor(page).press("Control+Home");
  await page.keyboard.type("// one more line\n");
  await expect(fileName(page)).toHaveValue("my-lazy-squares.c");
  await build(page);
  await page.keyboard.type(" ");
  await expect(state(page)).toHaveText("Edited since the build");
  await click(app, "Run make_table");
  await click(app, "Step into square");
  await click(app, "Close the workbench");
  await app.stepUntil("App · Fill the page");
  await expect(currentLine(page)).toContainText(/^20.*probe\("Fill the page/);
});

for (const colorScheme of ["light", "dark"]) {
  test(`the tab fits 1280×720, and axe finds nothing serious in ${colorScheme} @long`, async ({
    app,
    page,
  }) => {
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.emulateMedia({ colorScheme });
    await app.open();
    await openTab(page);
    await write(page, `${WITH_A_WORKLOAD}int crash(void) { return *(volatile int*)8; }\n`);
    await build(page);
    await below(page).getByText("1 warning", { exact: true }).click();
    await click(app, "Step into crash");
    await app.press("ArrowRight");
    await expect(page.locator(".reached.there")).toBeInViewport();
    expect(await seriousFindings(page)).toEqual([]);

    await app.press("Shift+ArrowRight");
    await expect(page.getByRole("button", { name: /^Rewind/ })).toBeInViewport({ ratio: 1 });
    await page.getByRole("radio", { name: "pagewalk.h" }).click();
    await editor(page).press("Control+End");
    await page.keyboard.type("set_pte(a, vir");
    await expect(page.getByRole("option", { name: /^virt_to_phys/ })).toBeVisible();
    expect(await seriousFindings(page)).toEqual([]);
    await build(page, "error");
    expect(await seriousFindings(page)).toEqual([]);
  });
}
