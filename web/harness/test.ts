// Playwright with a running server. Files outside web/ get their packages through this one.

import { test as base, expect, type Page } from "@playwright/test";
import { Server } from "./server";

export { default as AxeBuilder } from "@axe-core/playwright";
export type { Page } from "@playwright/test";
export { ROOT, Server } from "./server";
export { expect };

/** The page, used as a person would. */
export class App {
  constructor(
    readonly page: Page,
    readonly server: Server,
  ) {}

  async open(hash = ""): Promise<void> {
    await this.page.goto(this.server.link + hash);
    await this.ready();
  }

  /** Opens the Kernel view of a machine that `status` describes. */
  async show(status: { id: string }, rest = ""): Promise<void> {
    await this.open(`#v=1&machine=${status.id}&view=kernel${rest}`);
  }

  async ready(): Promise<void> {
    await this.page.waitForSelector("#position");
    await this.settled();
  }

  /** Waits until every move that was asked for is drawn. */
  async settled(): Promise<void> {
    await this.page.waitForSelector("[data-busy=false]", { state: "attached" });
  }

  async press(key: string, times = 1): Promise<void> {
    for (let i = 0; i < times; i++) await this.page.keyboard.press(key);
    await this.settled();
  }

  /** Types a line into the console and sends it with a key. */
  async type(line: string, core = 0, key = "Enter"): Promise<void> {
    await this.page.getByLabel("Core that makes the call").selectOption(String(core));
    await this.page.getByLabel("Call to run").fill(line);
    await this.press(key);
    await this.page.getByLabel("Call to run").blur();
  }

  title(): Promise<string> {
    return this.page.getByTestId("title").filter({ visible: true }).innerText();
  }

  async position(): Promise<number> {
    return Number(await this.page.locator("#position").inputValue());
  }

  async stepUntil(title: string | RegExp, key = "ArrowRight"): Promise<void> {
    while (!(await this.title()).match(title)) {
      const before = await this.position();
      await this.press(key);
      expect(await this.position(), `stepping on to "${title}"`).not.toBe(before);
    }
  }

  /** The machine's id, once the link has caught up with the position. */
  async machine(): Promise<string> {
    const parameter = (name: string) =>
      new URLSearchParams(new URL(this.page.url()).hash.slice(1)).get(name);
    await expect.poll(async () => parameter("step") === String(await this.position())).toBe(true);
    return parameter("machine") ?? "";
  }

  async jobDone(id: string): Promise<void> {
    const job = async () => (await this.server.api("GET", `machines/${id}`)).job;
    await expect.poll(job, { timeout: 600_000 }).toBeNull();
  }
}

export const test = base.extend<{ app: App }, { server: Server }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads its fixtures from the pattern
    async ({}, use) => {
      const server = await Server.start();
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  app: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      const { protocol, hostname } = new URL(request.url());
      const isLocal = hostname === "127.0.0.1" || ["blob:", "file:"].includes(protocol);
      if (!isLocal) faults.push(`loaded ${request.url()}`);
    });
    await use(new App(page, server));
    await page.close();
    for (const { id } of await server.api("GET", "machines"))
      await server.api("DELETE", `machines/${id}`);
    expect(faults).toEqual([]);
  },
});
