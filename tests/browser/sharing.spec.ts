// Links, figures and the presentation, on a live machine.

import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { App, expect, ROOT, Server, test } from "../../web/harness/test";
import { drawn } from "./drawn";
import { machineAfter, map, seriousFindings } from "./gestures";

const STORED = readFileSync(`${ROOT}tests/server/version-2.link`, "utf8").trim();
const hashOf = (link) => link.slice(link.indexOf("#"));
const CALLS = [
  [0, `a = ${map("16K")}`],
  [1, "store(a, 7)"],
  [0, "munmap(a, 4K)"],
];

function forged(header) {
  const lines = [
    { format: "pagewalk-journal", version: 1, machine: {}, ...header },
    { op: "close" },
  ];
  const packed = deflateSync(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  return Buffer.concat([packed, Buffer.alloc(3 - (packed.length % 3))]).toString("base64url");
}

async function save(page, button) {
  await expect(page.locator(".figure-preview img")).toBeVisible();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button }).click(),
  ]);
  return readFileSync(await file.path());
}

test("the stored link of version 2 shows its step, by its anchor", async ({ app, page }) => {
  await app.open(hashOf(STORED).replace(/step=\d+/, "step=3"));
  await expect(page.getByTestId("title")).toHaveText("Swap 255 for the owner");
  await expect(page.locator(".bucket-layer")).toContainText("Bucket of core 1");
  await expect(page.getByRole("radio", { name: "Shape" })).toBeChecked();
  await expect(page.getByRole("radio", { name: "Claimed" })).toBeChecked();
  await expect(page.locator(".walk")).toHaveCount(0);
});

test("a link runs no script, no gdb and no code unasked", async ({ app, page, server }) => {
  const addresses = [];
  page.on("websocket", (socket) => addresses.push(socket.url()));
  page.on("worker", (worker) => addresses.push(worker.url()));
  const source = "long gift(void) { return 42; } // <img src=x onerror=alert(1)>";
  const journal = forged({ application: { name: "gift.c", source } });
  await app.open(`#v=2&bench=script&script=print(1)&gdb=info+threads&journal=${journal}`);
  await expect(page.getByLabel("The source of gift.c")).toHaveValue(source);
  expect(await seriousFindings(page, "[role=dialog]")).toEqual([]);
  await app.press("Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  const machines = await server.api("GET", "machines");
  expect(machines.map(({ application, gdb }) => [application, gdb])).toEqual([[null, null]]);
  expect(addresses.filter((address) => !address.includes("/events"))).toEqual([]);

  await page.evaluate((hash) => location.assign(hash), `#v=2&journal=${journal}`);
  await page.getByRole("button", { name: "Build and open" }).click();
  await expect(page.locator(".config-tag")).toContainText("gift.c");
});

test("a layer is saved as SVG and PNG, and presented @long", async ({ app, page, server }) => {
  await app.show(await machineAfter(server, { cores: 2 }, CALLS));
  await app.press("x");
  await expect(page.getByLabel("Share link")).toHaveValue(/#v=2&.*journal=/);
  expect(await page.getByLabel("Share link").inputValue()).not.toContain("token");
  expect(await seriousFindings(page, "[role=dialog]")).toEqual([]);
  await page.getByRole("radio", { name: "Figure" }).click();
  await page.getByRole("dialog").getByRole("radio", { name: "Bucket" }).click();
  const [svg, png] = [String(await save(page, "Save SVG")), await save(page, "Save PNG")];
  const figure = await page.evaluate((text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    const words = [...root.querySelectorAll("text")].map((each) => each.textContent);
    return { name: root.localName, width: Number(root.getAttribute("width")), words };
  }, svg);
  expect(figure.name).toBe("svg");
  expect(figure.words.join("\n")).toMatch(/Bucket of core 0 12.KiB mapped/);
  expect(svg).not.toMatch(/<foreignObject|<script|<image|url\("?http|var\(--/);
  expect([String(png.subarray(1, 4)), png.readUInt32BE(16)]).toEqual(["PNG", 4 * figure.width]);
  await page.getByRole("button", { name: "Close" }).click();
  await expect(page.locator(".walk")).toBeVisible();

  const end = await app.position();
  await app.press("f");
  await expect(page.locator(".header")).toHaveCount(0);
  await app.press("PageUp", 2);
  expect(await app.position()).toBeLessThan(end);
  expect(await seriousFindings(page)).toEqual([]);
  await app.press("b");
  await expect(page.locator(".blank")).toBeVisible();
  await app.press("PageDown", 3);
  expect(await app.position()).toBe(end);
  await app.press("Escape");
  await expect(page.locator(".header")).toBeVisible();
});

test("a link shows another server's reader the same picture @long", async ({
  app,
  page,
  server,
}) => {
  await app.show(await machineAfter(server, { cores: 2 }, CALLS), "&detail=step");
  await app.stepUntil("Answer the shootdown", "ArrowLeft");
  const [picture, position] = [await drawn(page), await app.position()];
  await app.press("x");
  await expect(page.getByLabel("Share link")).toHaveValue(/journal=/);
  const link = await page.getByLabel("Share link").inputValue();
  const other = await Server.start();
  try {
    const reader = new App(page, other);
    await reader.open();
    await reader.type(`mine = ${map("4K")}`);
    const mine = await reader.machine();
    await reader.press("o");
    await page.getByLabel("A share link").fill(`Look: <${link}>.`);
    await reader.press("Enter");
    await expect(page.locator("#position")).toHaveValue(String(position));
    await expect.poll(() => drawn(page)).toEqual(picture);
    await page.evaluate((hash) => location.assign(hash), hashOf(link).slice(0, -40));
    await expect(page.getByText("This link is cut off")).toBeVisible();
    expect((await other.api("GET", `machines/${mine}`)).calls).toBe(1);
  } finally {
    await page.goto("about:blank");
    await other.stop();
  }
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`every layer has a figure, and axe is content, in ${colorScheme} @long`, async ({
    app,
    page,
    server,
  }) => {
    await page.emulateMedia({ colorScheme });
    await app.show(await machineAfter(server, { cores: 2 }, CALLS.slice(0, 2)));
    await app.press("x");
    for (const kind of ["Link", "Offline page", "Figure"]) {
      await page.getByRole("radio", { name: kind }).click();
      if (kind === "Figure") await expect(page.locator(".figure-preview img")).toBeVisible();
      expect(await seriousFindings(page, "[role=dialog]")).toEqual([]);
    }
    for (const [name, words] of [
      ["Basics", "holds 7"],
      ["Superblocks", "numbered by owner"],
      ["Page table", "PML4"],
      ["Physical frames", "LLFree"],
      ["All four", "Free ranges"],
    ]) {
      await page.getByRole("dialog").getByRole("radio", { name }).click();
      expect(String(await save(page, "Save SVG")).replace(/<[^>]*>/g, "")).toContain(words);
    }
    await page.getByRole("button", { name: "Close" }).click();
    for (const key of ["f", "v"]) {
      await app.press(key);
      expect(await seriousFindings(page)).toEqual([]);
    }
  });
}
