// Exported pages, opened from a file with the network off.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { App, test as base, expect } from "../../web/harness/test";
import { drawn } from "./drawn";
import { machineAfter, map, seriousFindings } from "./gestures";

const TITLE = '</title><img src=x onerror="window.hacked = 1"> <b>Q&A</b>';
const LESSON = {
  title: TITLE,
  params: { pages: "3..9" },
  machine: { cores: 2 },
  view: "basics",
  description: "We map **$pages pages**. <script>window.hacked = 1</script>",
  steps: [
    { do: `a = ${map("$pages * 4K")}`, say: "Here is [the second page](<show:address/a + 4K>)." },
    {
      do: "touch(a, $pages * 4K)",
      predict: { ask: "How many faults?", answer: "change(faults())", explain: "One a page." },
    },
    {
      do: "load(a - 4K)",
      expect: "SIGSEGV",
      predict: {
        ask: "And below it?",
        choices: [
          { text: "Zero", when: "error() == 0" },
          { text: "A signal", when: "error() == SIGSEGV" },
        ],
      },
    },
  ],
  takeaway: "RAM comes page by page.",
};

/** A tab that has no network, and fails its test if it asks for any. */
const test = base.extend<{ reader: App }>({
  reader: async ({ browser, server, contextOptions, viewport }, use) => {
    const context = await browser.newContext({ ...contextOptions, viewport, offline: true });
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (each) => /^(file|data|blob):/.test(each.url()) || faults.push(each.url()));
    await use(new App(page, server));
    await context.close();
    expect(faults).toEqual([]);
  },
});

async function open(reader, file, hash = "") {
  await reader.page.goto(pathToFileURL(file).href + hash);
  await reader.ready();
}

async function exportLesson(server, ...options) {
  const [source, file] = ["lesson.json", "a lesson.html"].map((name) =>
    test.info().outputPath(name),
  );
  writeFileSync(source, JSON.stringify(LESSON));
  expect(await once(server.run("export", source, "-o", file, ...options), "exit")).toEqual([
    0,
    null,
  ]);
  return file;
}

async function guess(reader, text) {
  await reader.page.locator(".is-open input").fill(text);
  await reader.press("Enter");
}

test("a saved page steps both ways through the machine's pictures", async ({
  app,
  page,
  reader,
  server,
}) => {
  const calls = [
    [0, `a = ${map("16K")}`],
    [1, "store(a, 7)"],
    [0, "munmap(a, 4K)"],
  ];
  await app.show(await machineAfter(server, { cores: 2 }, calls));
  await app.press("x");
  await page.getByRole("radio", { name: "Offline page" }).click();
  await page.getByLabel("Title").fill(TITLE);
  const [download] = await Promise.all([page.waitForEvent("download"), app.press("Enter")]);
  await download.saveAs(test.info().outputPath("page.html"));
  await page.getByRole("button", { name: "Close" }).click();

  await open(reader, test.info().outputPath("page.html"));
  expect([await reader.page.title(), await reader.position()]).toEqual([TITLE, 0]);
  await expect(reader.page.locator(".program-head h2")).toHaveText(TITLE);
  for (const key of ["End", "ArrowLeft", "Shift+ArrowLeft", "ArrowRight"]) {
    await Promise.all([app.press(key), reader.press(key)]);
    expect(await reader.position()).toBe(await app.position());
    await expect.poll(() => drawn(reader.page)).toEqual(await drawn(page));
  }
  await expect(reader.page.locator(".excerpt.shown .current").first()).toBeVisible();
});

test("with hidden answers, the reader predicts before seeing @long", async ({ reader, server }) => {
  const { page } = reader;
  await open(reader, await exportLesson(server, "--hide-answers"), "#step=9999");
  await expect(page.locator(".lesson h2")).toHaveText(TITLE);
  await expect(page.locator(".lesson-body")).toContainText("<script>window.hacked = 1</script>");
  expect(await page.evaluate("window.hacked")).toBeUndefined();
  const barrier = await reader.position();
  await expect(page.getByTestId("title")).toContainText("mmap returns");
  await expect(page.locator(".lesson-body")).not.toContainText("load(");
  await reader.press("ArrowRight");
  await expect(page.locator(".is-open input")).toBeFocused();
  expect(await reader.position()).toBe(barrier);
  expect(await seriousFindings(page)).toEqual([]);

  await guess(reader, "1 fault");
  await reader.press("End");
  await expect(page.getByTestId("title")).toContainText("touch returns");
  await expect(page.locator(".prediction").first()).toHaveText(/You said1 fault$/);
  await page.getByRole("button", { name: "Skip the question" }).click();
  await expect(page.getByTestId("title")).toHaveText("load fails: SIGSEGV");
  await expect(page.locator(".lesson-takeaway")).toContainText(LESSON.takeaway);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`a lesson's page gives the kernel's answers, in ${colorScheme} @long`, async ({
    reader,
    server,
  }) => {
    const { page } = reader;
    await page.emulateMedia({ colorScheme });
    await open(reader, await exportLesson(server, "--student", "student-1"));
    const pages = Number.parseInt(await page.locator(".lesson-body strong").innerText(), 10);
    await page.getByRole("button", { name: "Run the next line" }).click();
    await page.getByRole("link", { name: "the second page" }).click();
    await expect(page.locator(".diagram .page.in-hand")).toContainText("a+4K");
    await guess(reader, "many");
    await expect(page.getByRole("alert")).toContainText("Give one number");
    await guess(reader, `${pages}`);
    await expect(page.locator(".lesson-body")).not.toContainText("One a page.");
    await reader.press("End");
    await expect(page.locator(".is-right")).toContainText("One a page.");
    await expect(page.locator(".prediction").last()).toContainText("The kernelA signal");
    for (const key of ["v", "f", "Escape", "x"]) {
      await reader.press(key);
      if (key === "x") await expect(page.locator(".figure-preview img")).toBeVisible();
      expect(await seriousFindings(page)).toEqual([]);
    }
  });
}

test("a sandboxed iframe presents a lesson, and asks first @long", async ({ reader, server }) => {
  await exportLesson(server, "--hide-answers", "--present");
  const site = test.info().outputPath("site.html");
  writeFileSync(site, '<iframe sandbox="allow-scripts" src="a lesson.html" width=800 height=500>');
  await reader.page.goto(pathToFileURL(site).href);
  const frame = reader.page.frameLocator("iframe");
  const title = frame.getByTestId("title");
  await title.click();
  await reader.page.keyboard.press("End");
  await expect(frame.locator(".is-open")).toContainText("How many faults?");
  await frame.locator(".is-open input").fill("4");
  await frame.getByRole("button", { name: "Commit" }).click();
  await expect(frame.locator(".is-committed")).toBeVisible();
  await reader.page.keyboard.press("End");
  await frame.getByLabel("A signal").check();
  await frame.getByLabel("A signal").press("Enter");
  await expect(frame.locator(".is-committed")).toContainText("A signal");
  await reader.page.keyboard.press("Home");
  await expect(title).toHaveText("Nothing is mapped yet");
  await frame.locator("#position").fill("999");
  await frame.locator("#position").press("Enter");
  await expect(title).toHaveText("load fails: SIGSEGV");
});
