// What the specs of the script pane do to the page.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";
import { expect } from "../../web/harness/test";

export const editor = (page) => page.getByRole("textbox", { name: "Python script" });
export const results = (page) => page.getByRole("region", { name: "Results" });
export const followed = (page) => page.locator(".followed");
export const fileName = (page) => page.getByRole("textbox", { name: "Name of the file" });

export async function openPane(page) {
  await page.getByRole("button", { name: /^Script/ }).click();
  await expect(editor(page)).toBeFocused();
}

export async function write(page, source) {
  await editor(page).press("Control+a");
  await page.keyboard.insertText(source);
}

export async function start(page, source) {
  await write(page, source);
  await page.keyboard.press("Control+Enter");
}

/** Waits until the run has ended in that way, and its machines are gone. */
export async function ended(page, how, timeout = 60_000) {
  await expect(page.locator(".run-state[data-phase=idle]")).toHaveText(/\d s$/, { timeout });
  await expect(page.locator(".run-state"), await results(page).innerText()).toContainText(how, {
    timeout: 1,
  });
}

export async function run(page, source, how = "Finished") {
  await start(page, source);
  await ended(page, how);
}

export async function stop(page) {
  await page.getByRole("button", { name: "Stop the script" }).click();
  await ended(page, "Stopped");
}

export async function choose(page, menu, item) {
  await page.locator(".bench").getByRole("button", { name: menu }).click();
  await page.getByRole("menuitem", { name: item }).click();
  await expect(page.getByRole("menu")).toBeHidden();
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

/** The saved scripts by name, as a reload would find them. */
export function saved(page) {
  return page.evaluate(() =>
    Object.fromEntries(
      Object.entries(localStorage)
        .filter(([key]) => key.startsWith("pagewalk-script:"))
        .map(([key, entry]) => [key.split(":")[1], JSON.parse(entry).source]),
    ),
  );
}

export async function machineIds(server) {
  return (await server.api("GET", "machines")).map(({ id }) => id);
}

/** A proxy that serves the server below `prefix` only, and notes what was asked outside it. */
export async function behindPrefix(server, prefix) {
  const strays = [];
  function forward(asked) {
    if (!asked.url.startsWith(prefix)) strays.push(asked.url);
    const { method, headers } = asked;
    const path = asked.url.slice(prefix.length - 1);
    const onward = request({
      host: "127.0.0.1",
      port: server.port,
      method,
      path,
      headers,
      agent: false,
    });
    return asked.pipe(onward).on("error", () => asked.destroy());
  }
  const proxy = createServer((asked, reply) =>
    forward(asked).on("response", (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    ),
  );
  proxy.on("upgrade", (asked, socket) =>
    forward(asked).on("upgrade", ({ headers }, far, early) => {
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
      socket.write(early);
      pipeline(socket, far, socket, () => {});
    }),
  );
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const link = server.link.replace(`:${server.port}/`, `:${proxy.address().port}${prefix}`);
  return { link, strays, close: () => proxy.close() };
}
