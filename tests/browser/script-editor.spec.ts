// Writing scripts, and never losing one.

import { expect, test } from "../../web/harness/test";
import { drop } from "./gestures";
import { choose, downloaded, editor, fileName, openPane, results, saved, write } from "./scripting";

// These tests run nothing, and starting Python would take most of their time.
test.beforeEach(({ context }) => context.route(/python\.worker/, (route) => route.abort()));

test("the editor completes the client's names and the calls, and shows signatures @long", async ({
  app,
  page,
}) => {
  await app.open();
  const names = page.waitForResponse(/client\/completions/);
  await openPane(page);
  await (await names).finished();
  async function complete(typed, option) {
    await page.keyboard.type(typed);
    await expect(page.getByRole("option", { selected: true, name: option })).toBeVisible();
    await page.keyboard.press("Tab");
  }
  await write(page, "import pagewalk as pw\n");
  await complete("box = pw.Machi", /^Machine ?\(/);
  await complete("(superb", /^superblock_size=/);
  await page.keyboard.type('"2M")\n');
  await complete("box.measure().largest_", /^largest_gap/);
  await complete('\nbox.call("mprot', /^mprotect/);
  await page.keyboard.type('", ');
  await expect(page.locator(".name-help .active")).toHaveText("core=0");
  expect(Object.values(await saved(page))).toEqual([
    'import pagewalk as pw\nbox = pw.Machine(superblock_size="2M")\nbox.measure().largest_gap\nbox.call("mprotect", )',
  ]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("separator", { name: "Height of the results" })).toBeFocused();
});

test("text outlasts the gallery, a reload, a second tab and a deletion, and no link runs it @long", async ({
  app,
  page,
  context,
}) => {
  await app.open();
  await openPane(page);
  const example = await fileName(page).inputValue();
  await write(page, "print('mine')");
  await page.getByRole("button", { name: "Gallery" }).click();
  await page.getByRole("menuitem").first().click();
  await expect(editor(page)).toBeFocused();
  await write(page, "print('other')");
  await fileName(page).fill("second try");
  await fileName(page).press("Enter");
  expect(await saved(page)).toEqual({
    [example]: "print('mine')",
    "second try.py": "print('other')",
  });

  await page.reload();
  await expect(editor(page)).toHaveText("print('other')");
  await expect(results(page)).toContainText("Press Run");
  const second = await context.newPage();
  await second.goto(page.url());
  await write(second, "print('from there')");
  await expect(editor(page)).toHaveText("print('from there')");
  await second.close();

  await page.getByRole("button", { name: "Delete this file" }).click();
  await expect(editor(page)).toHaveText("print('mine')");
  await page.getByRole("button", { name: "Undo" }).click();
  expect(await downloaded(page, page.getByRole("button", { name: "Download this file" }))).toEqual({
    name: "second try.py",
    text: "print('from there')",
  });
  await choose(page, "Files", example);
  await expect(editor(page)).toHaveText("print('mine')");
});

test("a dropped or picked source file opens in its editor, and the machine stays @long", async ({
  app,
  page,
}) => {
  await app.open();
  const machine = await app.machine();
  await drop(page, "Größe.PY", Buffer.from("\ufeffif True:\r\n\tprint('é')\r\n", "utf16le"));
  await expect(fileName(page)).toHaveValue("Größe.py");
  const picked = { name: "Größe.py", mimeType: "text/plain", buffer: Buffer.from("pass\n") };
  await page.locator(".saved-files input").setInputFiles(picked);
  await expect(fileName(page)).toHaveValue("Größe-2.py");
  expect(await saved(page)).toEqual({
    "Größe.py": "if True:\n\tprint('é')\n",
    "Größe-2.py": "pass\n",
  });

  await drop(page, "lazy.cc", Buffer.from("int answer;\n"));
  await expect(page.getByRole("tabpanel", { name: "Application" })).toContainText("int answer;");
  expect(await app.machine()).toBe(machine);
});
