// Two students in Chromium, on the hub that test_hub.py has started.

import { App, expect, test } from "../../web/harness/test";
import { openGdb, resume, terminal, typeCommand } from "../browser/debugging";
import { openPane, results, run } from "../browser/scripting";

const MMAP = "mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)";

async function logIn(browser, url, { name, password }) {
  const page = await (await browser.newContext()).newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  await page.getByLabel("Username").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${url}/user/${name}/pagewalk/**`);
  const app = new App(page, undefined);
  await app.ready();
  const home = `${url}/user/${name}/pagewalk/`;
  const { id } = await (await page.request.post(`${home}api/machines`, { data: {} })).json();
  await page.goto("about:blank");

  const strays = [];
  const note = (address) => address.replace(/^ws/, "http").startsWith(home) || strays.push(address);
  page.on("request", (request) => note(request.url()));
  page.on("websocket", (socket) => note(socket.url()));
  await page.goto(`${home}#v=1&machine=${id}&view=kernel`);
  await app.ready();
  return { name, app, page, home, id, strays };
}

async function work({ name, app, page, home, id, strays }) {
  // Only the WebSocket tells the page of a call that was made elsewhere.
  await page.request.post(`${home}api/machines/${id}/calls`, { data: { do: MMAP } });
  await expect(page.locator("#position")).not.toHaveAttribute("max", "0");
  await app.type(MMAP);
  await openPane(page);
  await run(page, "import pagewalk\nprint(hex(pagewalk.Machine().map(4096)))");
  await expect(results(page)).toContainText("0x20003ffff000");
  await page.getByRole("button", { name: "Close the workbench" }).click();
  await openGdb(page);
  await typeCommand(page, "shell echo I am $(id -un).");
  await expect(terminal(page)).toContainText(`I am ${name}.`);
  await resume(page);
  expect(strays).toEqual([]);
}

test("each student works under their prefix, and a tab left open keeps no server", async ({
  browser,
}, info) => {
  const { url, students, idleSeconds } = JSON.parse(process.env.PAGEWALK_HUB);
  const idle = await logIn(browser, url, students[0]);
  await work(idle);
  const busy = await logIn(browser, url, students[1]);
  await work(busy);
  await busy.page.screenshot({ path: info.outputPath("busy.png") });
  expect((await busy.page.request.get(`${idle.home}api/machines`)).status()).toBe(403);

  const restart = idle.page.getByRole("button", { name: "Start it again" });
  const isIdleStopped = async () => {
    await busy.app.type(MMAP);
    return restart.isVisible();
  };
  await expect.poll(isIdleStopped, { intervals: [3000], timeout: 4000 * idleSeconds }).toBe(true);
  await idle.page.screenshot({ path: info.outputPath("idle.png") });
  expect((await busy.page.request.get(`${busy.home}api/machines/${busy.id}`)).ok()).toBe(true);

  await restart.click();
  await expect(idle.page.getByTestId("liveness")).toContainText("Live");
  await idle.page.getByRole("button", { name: /^Course/ }).click();
  await expect(idle.page.getByText("3 of 5 points")).toBeVisible();
  await idle.page.screenshot({ path: info.outputPath("back.png") });

  // A shared link leads each reader to their own server.
  await busy.page.getByRole("button", { name: /^Share/ }).click();
  const link = busy.page.getByLabel("Share link", { exact: true });
  await expect(link).toHaveValue(/#v=/);
  await idle.page.goto(await link.inputValue());
  await expect(idle.page.locator("#position")).toHaveValue(String(await busy.app.position()));
  expect(idle.page.url()).toContain(idle.home);
});
