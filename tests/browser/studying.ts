// What a student does in a lesson.

import { expect } from "../../web/harness/test";

export const mainButton = (page) => page.locator(".lesson-main");
export const openQuestion = (page) => page.locator(".prediction.is-open");

export async function openLesson(app, title) {
  if (!(await app.page.locator(".course").isVisible()))
    await app.page.getByRole("button", { name: /^Course: / }).click();
  await app.page.getByRole("button", { name: title, exact: true }).click();
  await expect(app.page.locator(".lesson-head h2")).toHaveText(title);
  await app.settled();
}

/** Guesses the first choice, or 1. */
export async function guess(page) {
  const card = openQuestion(page);
  const choice = card.getByRole("radio").first();
  await ((await choice.count()) ? choice.check() : card.getByRole("textbox").fill("1"));
  await card.getByRole("button", { name: "Commit" }).click();
  await expect(page.locator(".prediction.is-committed")).toBeVisible();
}

/** Runs the lesson's lines to the end, and calls `look` after each press. */
export async function runThrough(app, look = async () => {}) {
  const button = mainButton(app.page);
  for (;;) {
    const text = (await button.innerText()).trim();
    if (!/^(Run|Finish|Predict|Replay)/.test(text)) return;
    if (text === "Predict") await guess(app.page);
    else {
      const before = await app.page.locator(".lesson-body").innerHTML();
      await button.click();
      await expect.poll(() => app.page.locator(".lesson-body").innerHTML()).not.toBe(before);
    }
    await app.settled();
    await look(text);
  }
}

export async function goToTask(app, task) {
  await mainButton(app.page).click();
  await expect(app.page.locator(".task-title")).toHaveText(task.title);
  await app.settled();
}

export async function check(page) {
  const reply = page.waitForResponse(/\/check$/);
  await mainButton(page).click();
  await reply;
  return page.locator(".feedback");
}

export async function answer(page, task, answers) {
  for (const [index, { name }] of task.asks.entries())
    await page.locator(".asks input").nth(index).fill(answers[name]);
}

export async function replaceCode(page, source) {
  await page.locator(".lab .cm-content").click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(source);
}
