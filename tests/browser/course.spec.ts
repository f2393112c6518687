import { readFile } from "node:fs/promises";
import { expect, test } from "../../web/harness/test";
import { halted, local, openGdb, typeCommand } from "./debugging";
import { click, finish, map, moveUntil, race, seriousFindings } from "./gestures";
import {
  answer,
  check,
  goToTask,
  guess,
  mainButton,
  openLesson,
  openQuestion,
  replaceCode,
  runThrough,
} from "./studying";

test.beforeEach(async ({ server }, { testId }) => {
  await server.api("PUT", "course/student", { student: testId.slice(-12) });
});

async function tabTo(page, target) {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 200; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab never reaches ${target}`);
}

/** Opens a task by its link's way, without the run before it. */
async function openTask(app, lesson, task) {
  const machine = await app.server.api("POST", `lessons/${lesson}/tasks/${task}/start`, {});
  await app.open(`#v=1&machine=${machine.id}`);
  await expect(app.page.locator(".task-title")).toBeVisible();
  return app.page.locator(".lesson-body").innerText();
}

test("a lesson is completed by keyboard alone @long", async ({ app, page }) => {
  const { keyboard } = page;
  const main = mainButton(page);
  async function pressMain(text) {
    await expect(main).toHaveText(text);
    await expect(main).toBeFocused();
    await app.press("Enter");
  }
  await app.open();
  await app.press("t");
  await expect(page.getByRole("button", { name: "Start", exact: true })).toBeFocused();
  expect(await seriousFindings(page, ".course")).toEqual([]);
  await app.press("Enter");

  await tabTo(page, openQuestion(page).getByRole("textbox"));
  await keyboard.type("5\n");
  await pressMain("Run the next line");
  await expect(page.locator(".prediction.is-wrong")).toContainText(/You said\s*5\s*The kernel\s*0/);
  await pressMain("Predict");
  await keyboard.type("1\n");
  await pressMain("Run the next line");
  await expect(page.locator(".prediction.is-right")).toHaveCount(1);
  await pressMain("Run the next line");
  await pressMain("Predict");
  expect(await seriousFindings(page, ".lesson")).toEqual([]);
  await app.press("ArrowDown", 2);
  await app.press("Enter");
  await pressMain("Run the next line");
  await expect(page.locator(".prediction.is-right")).toHaveCount(2);
  await pressMain("Your turn");

  await expect(page.locator(".task-title")).toBeVisible();
  const prompt = await page.locator(".lesson-body").innerText();
  const [, size, used] = prompt.match(/Map (\d+M) .* exactly\s+(\d+)/s);
  async function call(...lines) {
    await app.press("/");
    for (const line of lines) {
      await keyboard.insertText(line);
      await app.press("Enter");
      await expect(page.locator(".lesson-body")).toContainText(line);
    }
    await app.press("Escape");
  }
  async function checkByEnter() {
    await tabTo(page, page.locator(".asks input"));
    await keyboard.press("Control+A");
    await keyboard.type(`${size} / 4K\n`);
  }
  await call(`p = ${map(size)}`, "store(p, 1)", "store(p + 8, 1)");
  await checkByEnter();
  await expect(page.locator(".feedback")).toContainText(/2 of 4 points.*went to one page/);
  await tabTo(page, page.getByRole("button", { name: "Hint 1 of 3" }));
  await app.press("Enter");
  expect(await seriousFindings(page, ".lesson")).toEqual([]);
  await call(...Array.from({ length: used - 1 }, (_, index) => `store(p + ${index + 1} * 4K, 1)`));
  await checkByEnter();
  await expect(page.locator(".feedback")).toContainText("Solved: 4 of 4 points");

  await tabTo(page, page.locator(".hand-in").getByRole("button", { name: "Download submission" }));
  const [download] = await Promise.all([page.waitForEvent("download"), keyboard.press("Enter")]);
  const { tasks } = JSON.parse(await readFile(await download.path(), "utf8"));
  expect(Object.keys(tasks)).toEqual(["sparse"]);
  await page.reload();
  await app.ready();
  await app.press("t");
  await expect(page.locator(".lesson-card.is-done")).toContainText("4 of 4 points");
});

test("a race by hand solves a task", async ({ app, page }) => {
  const prompt = await openTask(app, "10-racing", "collide");
  const [, size] = prompt.match(/NULL, (\d+K)/);
  await race(app, `p = ${map(size)}`, `q = ${map(size)}`);
  await moveUntil(app, 0, /Store/);
  await finish(app, 1, 0);
  await expect(await check(page)).toContainText("Solved");
});

test("the gdb lesson's own commands lead to its answers @long", async ({ app, page }) => {
  await openTask(app, "16-gdb", "catch");
  const commands = (await page.locator(".lesson-body pre").innerText()).trim().split("\n");
  await openGdb(page);
  for (const command of commands) await typeCommand(page, command);
  await expect(local(page, "round")).toBeVisible();
  await halted(page);
  for (const name of ["round", "key", "slot"])
    await page.getByLabel(`What is ${name}`).fill(await local(page, name).innerText());
  await expect(await check(page)).toContainText("Solved");
});

test("a lab marks an error, keeps its draft and steps a test @long", async ({
  app,
  page,
  server,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await app.open();
  await openLesson(app, "Find the bug with gdb");
  await page.getByRole("button", { name: "Task 2" }).click();
  const { source } = await server.api("GET", "lessons/16-gdb/tasks/mend/solution");
  await replaceCode(page, source.replace("key % slots;", "key % slot_count;"));
  await expect(await check(page)).toContainText("does not compile");
  await expect(page.locator(".lab-findings")).toContainText("slot_count");
  expect(await seriousFindings(page, ".lesson", ".lab")).toEqual([]);
  await page.reload();
  await expect(page.locator(".lab .cm-content")).toContainText("slot_count");
  await replaceCode(page, source);
  await expect(await check(page)).toContainText("Solved");
  await click(app, /^Step test 1/);
  await app.stepUntil(/tally/);
});

test("a lesson's text stays text", async ({ app, page, server }) => {
  const html = "<img src=x onerror=alert(1)>";
  const lesson = {
    title: html,
    description: `${html} [a link](javascript:alert(1)) ![a picture](http://example.org/a.png)`,
    steps: [{ do: "owner(0)", predict: { ask: html, answer: "result()", explain: html } }],
  };
  await app.show(await server.api("POST", "open?name=html.json", JSON.stringify(lesson)));
  await guess(page);
  await runThrough(app);
  await expect(page.locator(".lesson-head h2")).toHaveText(html);
  await expect(page.locator(".prediction")).toContainText(html);
  await expect(page.locator(".lesson :is(img, a[href])")).toHaveCount(0);
  await server.api("DELETE", "lessons/html");
});

test("every lesson can be gone through, and its links lead somewhere @long", async ({
  app,
  page,
  server,
}) => {
  test.setTimeout(1_200_000);
  await app.open();
  for (const { name, title } of (await server.api("GET", "course")).lessons) {
    await openLesson(app, title);
    await runThrough(app);
    expect(await page.locator(".lesson-body").innerText(), name).not.toMatch(/\]\(|\$\{/);
    for (const link of await page.locator(".lesson-body a.pointer").all()) {
      const label = (await link.innerText()).replace("\u2060", "");
      await link.click();
      await expect.soft(page.locator(".spotlight"), name).toContainText(label, { timeout: 10_000 });
    }
    await app.press("End");
    expect(await seriousFindings(page), name).toEqual([]);
    for (const task of (await server.api("GET", `lessons/${name}`)).tasks) {
      const model = await server.api("GET", `lessons/${name}/tasks/${task.id}/solution`);
      if (model.schedule.length > 0) break; // raced by hand above
      await goToTask(app, task);
      if (model.source) await replaceCode(page, model.source);
      for (const line of model.lines) await app.type(line.do, line.core);
      await answer(page, task, model.answers);
      await expect(await check(page), name).toContainText("Solved");
    }
  }
});
