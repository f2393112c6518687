// From the console to a scenario, and on to a lesson, in the workbench.

import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { App, expect, ROOT, Server, test } from "../../web/harness/test";
import { click, drop, finish, map, moveUntil, race, seriousFindings } from "./gestures";
import { choose, downloaded, fileName } from "./scripting";

const editor = (page) => page.getByRole("textbox", { name: "Scenario", exact: true });
const state = (page) => page.locator(".draft-state");
const found = (page) => page.getByRole("region", { name: "What the check found" });
const marked = (page) => page.locator(".bench .marked-line");
const saved = (page, name) =>
  page.evaluate((key) => JSON.parse(localStorage[key]).source, `pagewalk-scenario:${name}`);

async function write(page, source) {
  await editor(page).press("Control+a");
  await page.keyboard.insertText(source);
}

async function rehearse(page, outcome) {
  await page.getByRole("button", { name: /^Rehearse/ }).click();
  await expect(state(page)).toHaveText(outcome);
}

test("the console's calls become a scenario, and then a lesson @long", async ({
  app,
  page,
  server,
}) => {
  await app.show(await server.api("POST", "machines", { cores: 2 }));
  await app.type(`a = ${map("16K")}`);
  await app.type("store(a, 7)", 1);
  await app.type("load(a + 16K)");
  await click(app, "Save as scenario");
  await expect(editor(page)).toBeFocused();
  await expect(editor(page)).toContainText("expect: SIGSEGV");
  await expect(state(page)).toHaveText("A valid scenario");

  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("  - do: touch(b, 8K)");
  await expect(marked(page)).toHaveAttribute("data-message", /Unknown name `b`/);
  await expect(page.locator(".bench .marked-word")).toHaveText("b");
  expect(await seriousFindings(page, ".bench", ".program")).toEqual([]);
  for (const _ of "b, 8K)") await page.keyboard.press("Backspace");
  await page.keyboard.insertText("a, 8K)");
  await page.keyboard.type("\npred");
  await expect(page.getByRole("option", { selected: true, name: "predict" })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(state(page)).toHaveText("A valid lesson");
  await expect(marked(page)).toHaveCount(0);

  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("as a student sees it.")).toBeVisible();
  expect((await server.api("GET", "lessons/console")).predictions).toMatchObject([
    { ask: "How many pages have a frame?" },
  ]);
  await click(app, "Back to the editor");
  const file = await downloaded(page, page.getByRole("button", { name: "Download this file" }));
  expect(file).toEqual({ name: "console.yaml", text: await saved(page, "console.yaml") });
  await server.api("DELETE", "lessons/console");
});

test("the template passes its rehearsal, and a wrong solution is marked @long", async ({
  app,
  page,
}) => {
  await app.open();
  await app.press("w");
  await expect(fileName(page)).toHaveValue("my-lesson.yaml");
  await rehearse(page, "The rehearsal passed");
  await expect(found(page)).toContainText("3 students");
  await expect(found(page)).toContainText("1 solution passed, and 1 mistake failed");
  const { text } = await downloaded(page, page.getByRole("button", { name: "Download this file" }));
  const wrong = text.replace("(pages - 1) * 4K:size", "4K");
  await write(page, wrong);
  await rehearse(page, "1 problem in rehearsal");
  await expect(marked(page)).toHaveAttribute("data-message", /The solution fails/);
  await page.reload();
  await expect(state(page)).toHaveText("A valid lesson");
  expect(await saved(page, "my-lesson.yaml")).toBe(wrong);
});

test("docs/teaching.md works as it is written @long", async ({ app, page, server }, info) => {
  const guide = readFileSync(`${ROOT}docs/teaching.md`, "utf8");
  const block = (language) => guide.split(`\`\`\`${language}\n`)[1].split("```")[0];
  await app.open();
  await click(app, /New machine/);
  await click(app, "Boot");
  for (const line of block("c").trim().split("\n")) await app.type(line);
  await click(app, "Save as scenario");
  await expect(fileName(page)).toHaveValue("console.yaml");
  await fileName(page).fill("week-1");
  await fileName(page).press("Enter");
  await click(app, /^Run it on a new machine/);
  await expect(page.locator(".program .eyebrow")).toHaveText("Scenario");
  await editor(page).press("Control+End");
  await page.keyboard.insertText(block("yaml"));
  await rehearse(page, "The rehearsal passed");
  await click(app, /^Run it on a new machine/);
  await click(app, "Back to the editor");

  const file = await downloaded(page, page.getByRole("button", { name: "Download this file" }));
  const [folder, handout] = [info.outputPath("lessons"), info.outputPath("homework-1.yaml")];
  mkdirSync(folder);
  writeFileSync(`${folder}/${file.name}`, file.text);
  for (const words of [
    ["run", "--seeds", "2"],
    ["handout", "-o", handout],
  ])
    expect(await once(server.run(...words, `${folder}/week-1.yaml`), "exit")).toEqual([0, null]);
  await server.api("DELETE", "lessons/week-1");

  const second = await Server.start(0, "--scenarios", folder);
  try {
    await new App(page, second).open();
    await page.keyboard.press("t");
    await expect(page.getByRole("heading", { name: "lessons", exact: true })).toBeVisible();
    await drop(page, "homework-1.yaml", readFileSync(handout));
    await expect(page.getByRole("complementary").first()).toContainText("Task 1");
  } finally {
    await second.stop();
  }
});

test("a race by hand runs again in the same order @long", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "machines", { cores: 2 }));
  await race(app, `a = ${map("4K")}`, `b = ${map("4K")}`);
  await app.press("3");
  await moveUntil(app, 0, /Swap|Reserve/);
  await finish(app, 1, 0);
  const results = async () =>
    (await server.api("GET", `machines/${await app.machine()}/calls`)).calls.map(
      ({ name, value, begin, end }) => ({ name, value, begin, end }),
    );
  const byHand = await results();
  await click(app, "Save as scenario");
  await expect(editor(page)).toContainText("schedule:");
  await page.keyboard.press("Control+Enter");
  await click(app, "Run to the end");
  await expect.poll(results).toEqual(byHand);
});

test("a file from slides opens, and a broken one leads to its editor @long", async ({
  app,
  page,
}) => {
  const slide = "Title: Slide\r\nSteps:\r\n\t– {Core: 1, Do: “MUNMAP(null, 4K)”}\r\n";
  await app.open();
  await drop(page, "slide.yaml.txt", Buffer.from(slide, "utf16le"));
  await expect(page.getByRole("heading", { name: "Slide" })).toBeVisible();
  await drop(page, "broken.yml", Buffer.from(slide.replace("Core", "Kore"), "utf16le"));
  await click(app, "Edit it");
  await expect(fileName(page)).toHaveValue("broken.yml");
  await expect(marked(page)).toContainText("Kore");
  await page.keyboard.press("Control+Enter");
  await expect(page.locator(".bench .cm-activeLineGutter")).toHaveText("3");
  await choose(page, "Start from", "The open scenario");
  await expect(editor(page)).toContainText("Core: 1");
  await drop(page, "third.yaml", Buffer.from("steps: [malloc(8)]"));
  await expect(fileName(page)).toHaveValue("third.yaml");
  expect(await saved(page, "broken.yml")).toContain("Kore");
});

for (const colorScheme of ["light", "dark"] as const)
  test(`the tab fits 1280×720 beside a lesson, and axe finds nothing serious in ${colorScheme} @long`, async ({
    app,
    page,
    server,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1280, height: 720 });
    await app.show(await server.api("POST", "lessons/01-first-mapping/run"));
    await app.press("w");
    await page.locator(".bench").getByRole("button", { name: "Start from" }).click();
    expect(await seriousFindings(page, ".bench")).toEqual([]);
    await page.getByRole("menuitem", { name: "The open lesson" }).click();
    await expect(fileName(page)).toHaveValue("01-first-mapping.yaml");
    await expect(state(page)).toHaveText("A valid lesson");
    await expect(page.getByRole("button", { name: "Delete this file" })).toBeInViewport({
      ratio: 1,
    });
    expect(await seriousFindings(page)).toEqual([]);
  });
