// Running scripts in the page, and what is left when they misbehave.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { App, expect, ROOT, Server, test } from "../../web/harness/test";
import { seriousFindings } from "./gestures";
import {
  behindPrefix,
  choose,
  downloaded,
  editor,
  ended,
  followed,
  machineIds,
  openPane,
  results,
  run,
  saved,
  start,
  stop,
} from "./scripting";

const EXPERIMENT = `import pagewalk

def experiment(fit):
    with pagewalk.Machine(cores=2, fit=fit, superblock_size="2M") as m:
        a = m.call("mmap(NULL, 3M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)", core=1)
        m.store(a, 2**64 - 2)
        try:
            m.call("munmap(1, 4K)")
        except pagewalk.CallError as error:
            print(fit, hex(a), m.load(a), error.name, "größe <b>")
        return m.churn(400, sizes=pagewalk.log_uniform("4K", "1M"), lifetimes=pagewalk.exponential(40))

table = pagewalk.sweep(experiment, fit=["first", "best"])
print(table.to_csv())
print(table.select("fit", "holes", "hole_bytes").to_csv())
`;
const SHOW = `pagewalk.show(table.select("fit", "mapped_bytes"), title="Sizes <i>")
table.plot("fit", ["holes", "hole_bytes"], color="fit", kind="bar", title="Holes & <fits>")
`;

async function inTerminal(source, info) {
  const path = info.outputPath("experiment.py");
  writeFileSync(path, source);
  return (await promisify(execFile)(`${ROOT}.venv/bin/python`, [path])).stdout;
}

const printed = async (page) => (await results(page).locator(".stdout").allTextContents()).join("");

test("a script gives what it gives in a terminal, also under a prefix, and exports it", async ({
  app,
  page,
  server,
}, info) => {
  const proxy = await behindPrefix(server, "/user/name/");
  const loaded = [];
  page.on("request", (request) => loaded.push(request.url()));
  const policy = (await page.goto(proxy.link)).headers()["content-security-policy"];
  expect(policy).not.toMatch(/eval/);
  await app.ready();
  expect(loaded.filter((url) => /pyodide|worker|Script|Workbench/.test(url))).toEqual([]);

  await openPane(page);
  const [expected] = await Promise.all([
    inTerminal(EXPERIMENT, info),
    run(page, EXPERIMENT + SHOW),
  ]);
  expect(expected).toMatch(/^first 0x2\w+ \d+ EINVAL größe <b>\n/);
  expect(await printed(page)).toBe(expected.replaceAll("\r\n", "\n"));
  expect(proxy.strays).toEqual([]);

  await expect(page.locator(".table-figure")).toContainText(/Sizes <i>.*first\d+\.\d MiB/);
  const plot = page.locator(".plot-figure");
  await expect(plot.locator(".legend-entry")).toHaveText(["first", "best"]);
  expect(await seriousFindings(page, ".bench")).toEqual([]);

  const csv = await downloaded(page, plot.getByRole("button", { name: "CSV" }));
  expect(csv.name).toBe("holes-fits.csv");
  expect(expected).toContain(csv.text);
  expect(csv.text).toContain("hole_bytes");

  const svg = await downloaded(page, plot.getByRole("button", { name: "SVG" }));
  writeFileSync(info.outputPath(svg.name), svg.text);
  const viewer = await page.context().newPage();
  await viewer.goto(`file://${info.outputPath(svg.name)}`);
  for (const text of ["Holes & <fits>", "hole_bytes", / [KM]iB$/])
    await expect(viewer.locator("svg text", { hasText: text }).first()).toBeInViewport({
      ratio: 1,
    });
  await expect(viewer.locator(".legend-entry")).toHaveText(["first", "best"]);
  const hatched = await viewer.locator("svg pattern").getAttribute("id");
  await expect(viewer.locator(`[fill="url(#${hatched})"]`)).toHaveCount(3);
  proxy.close();
});

const WITH_A_MACHINE = `import pagewalk
m = pagewalk.Machine(cores=1)
m.map("12K", name="mine")
`;

test("a script that misbehaves leaves the page as it was, its text saved, and no machine @long", async ({
  app,
  page,
  server,
}) => {
  await app.open();
  await app.press("Shift+ArrowRight", 2);
  await app.press("ArrowLeft");
  const [own, position] = [await app.machine(), await app.position()];
  await openPane(page);

  async function expectTidy(source) {
    expect(await machineIds(server)).toEqual([own]);
    expect(Object.values(await saved(page))).toEqual([source]);
    await expect(followed(page)).toHaveCount(0);
    await expect(page.locator(".banner")).toHaveCount(0);
    expect([await app.machine(), await app.position()]).toEqual([own, position]);
  }

  await test.step("it raises", async () => {
    const source = `${WITH_A_MACHINE}def inner():\n    return 1 + nothing\nprint("before")\ninner()\n`;
    await run(page, source, "Failed");
    await expect(results(page)).toContainText(/before\s*NameError in line 5/);
    await expect(page.locator(".marked-line")).toHaveText("    return 1 + nothing");
    await expectTidy(source);
    await results(page).getByRole("button", { name: "in line 5" }).click();
    await page.keyboard.type("2 #");
    await expect(editor(page)).toContainText("return 1 + 2 #nothing");
    await expect(page.locator(".marked-line")).toHaveCount(0);
  });

  await test.step("it never ends", async () => {
    const source = `${WITH_A_MACHINE}print("last words", end="")\nwhile True: pass\n`;
    await start(page, source);
    await expect(results(page)).toHaveText("last words");
    await expect(followed(page).locator(".strip")).toContainText("mine");
    await page.locator(".followed-head").click();
    await page.keyboard.press("ArrowRight");
    await stop(page);
    await expectTidy(source);
  });

  await test.step("it prints without end", async () => {
    const source = `${WITH_A_MACHINE}while True: print("again\\n" * 50)\n`;
    await start(page, source);
    await expect(results(page).locator(".figure-note")).toContainText("earlier lines");
    await stop(page);
    await expect(results(page).locator(".stdout").last()).toBeInViewport();
    await expectTidy(source);
  });

  await test.step("it waits in a long request, and the picture follows the churn", async () => {
    const source = `${WITH_A_MACHINE}m.churn(10**9, sizes="8K", lifetimes=40)\n`;
    await start(page, source);
    await expect(followed(page)).toContainText(/in 4\d VMAs/);
    await stop(page);
    await expectTidy(source);
  });

  await test.step("it opens too many machines", async () => {
    const source = "import pagewalk\nall = [pagewalk.Machine(cores=1) for _ in range(1000)]\n";
    await run(page, source, "Failed");
    await expect(results(page)).toContainText(/in line 2\s*Too many machines/);
    await expectTidy(source);
  });

  await test.step("the page still steps, and closing the tab ends a script's machines", async () => {
    await page.getByRole("button", { name: "Forward one step" }).click();
    await expect.poll(() => app.position()).toBeGreaterThan(position);
    await start(page, `${WITH_A_MACHINE}while True: m.load("mine")\n`);
    await expect(followed(page)).toBeVisible();
    expect(await machineIds(server)).toHaveLength(2);
    await page.close();
    await expect.poll(() => machineIds(server)).toEqual([own]);
  });
});

test("a kept machine is shown, does not pile up, and leads back; runs share nothing @long", async ({
  app,
  page,
  server,
}) => {
  await app.open();
  await app.press("Shift+ArrowRight");
  const [own, position] = [await app.machine(), await app.position()];
  await openPane(page);
  const source = `${WITH_A_MACHINE}m.keep()
import random
print(hasattr(pagewalk, "seen"), random.getrandbits(64))
pagewalk.seen = True
`;
  const outputs = new Set();
  for (const _ of [1, 2, 3]) {
    await run(page, source);
    outputs.add(await printed(page));
  }
  expect([...outputs]).toEqual(Array(3).fill(expect.stringMatching(/^False \d+/)));
  expect(await machineIds(server)).toEqual([own, await app.machine()]);
  await expect(page.locator(".strip")).toContainText("mine");

  await page.getByRole("button", { name: "Inspect it" }).click();
  await app.type("store(mine, 5)");
  const used = await app.machine();
  await openPane(page);
  await run(page, source);
  expect(await machineIds(server)).toEqual([own, used, await app.machine()]);
  await page.getByRole("button", { name: "Back to your machine" }).click();
  await expect.poll(() => app.machine()).toBe(own);
  expect(await app.position()).toBe(position);
  await expect(page.getByRole("radio", { name: "Basics" })).toBeChecked();
});

test("a sweep is followed without flicker, banners or a flood of requests @long", async ({
  app,
  page,
}) => {
  await app.open();
  await openPane(page);
  await page.evaluate(() => {
    window.seen = [];
    new MutationObserver(() => {
      const shown = document.querySelector(".followed")?.dataset.machine ?? "own";
      const now = document.querySelector(".banner, [role=alert]") ? "banner" : shown;
      if (now !== window.seen.at(-1)) window.seen.push(now);
    }).observe(document.body, { childList: true, subtree: true, attributes: true });
    // The script's own requests are the worker's, and do not pass here.
    const original = window.fetch;
    window.looks = 0;
    window.fetch = (...request) => {
      if (/machines\/\w+$/.test(request[0])) window.looks++;
      return original(...request);
    };
  });
  await start(
    page,
    `import pagewalk
while True:
    with pagewalk.Machine(cores=2) as m:
        for _ in range(40):
            m.map("8K")
`,
  );
  await expect.poll(() => page.evaluate(() => window.seen.length)).toBeGreaterThan(8);
  await stop(page);
  const [seen, looks, age] = await page.evaluate(() => [
    window.seen,
    window.looks,
    performance.now(),
  ]);
  expect(seen.map((each) => (["own", "banner"].includes(each) ? each : "m")).join(" ")).toMatch(
    /^own( m)+ own$/,
  );
  // The page rests for a quarter of a second after each look, however fast the host is.
  expect(looks).toBeGreaterThan(0);
  expect(looks).toBeLessThan(age / 250);
});

test("the gallery answers whether best fit fragments less under the JVM @long", async ({
  app,
  page,
  server,
}) => {
  await app.open();
  await openPane(page);
  await choose(page, "Gallery", /^Does best fit/);
  await page.getByRole("button", { name: "Run the script" }).click();
  await expect(followed(page)).toContainText("java.strace");
  await ended(page, "Finished", 170_000);
  const plot = page.locator(".plot-figure").first();
  await expect(plot.locator(".legend-entry")).toHaveText(["first", "best", "next"]);
  await plot.getByRole("button", { name: "Data" }).click();
  await expect(plot.locator("tbody tr")).toHaveCount(9);
  expect(await saved(page)).toEqual({});
  expect(await machineIds(server)).toHaveLength(1);
});

for (const colorScheme of ["light", "dark"]) {
  test(`the pane fits 1280×720, and axe finds nothing serious in ${colorScheme} @long`, async ({
    app,
    page,
  }) => {
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.emulateMedia({ colorScheme });
    await app.open();
    await page.keyboard.press("p");
    await expect(editor(page)).toBeFocused();
    await page.keyboard.press("Control+Enter");
    await ended(page, "Finished");
    await expect(page.locator(".plot-figure").last()).toBeInViewport({ ratio: 0.8 });
    expect(await seriousFindings(page)).toEqual([]);

    await start(page, `${WITH_A_MACHINE}while True: pass\n`);
    await expect(followed(page).locator(".frame-bits")).toBeInViewport({ ratio: 0.99 });
    expect(await seriousFindings(page)).toEqual([]);
    await stop(page);

    await run(
      page,
      `${WITH_A_MACHINE}m.keep()\nimport sys\nprint("a", file=sys.stderr)\nint("x", 10) # no\n`,
      "Failed",
    );
    await editor(page).press("Control+End");
    await page.keyboard.type("m.churn(si");
    await expect(page.getByRole("option", { name: "sizes=" })).toBeVisible();
    expect(await seriousFindings(page)).toEqual([]);
    for (const menu of ["Gallery", "Files"]) {
      await page.getByRole("button", { name: menu }).click();
      expect(await seriousFindings(page, ".bench")).toEqual([]);
      await page.keyboard.press("Escape");
    }
  });
}

test("a crash of Python and a lost server each end the run with their cause @long", async ({
  page,
}) => {
  const server = await Server.start();
  try {
    await new App(page, server).open();
    await openPane(page);
    await run(page, "import os\nos._exit(3)\n", "Failed");
    await expect(results(page)).toContainText(/Python crashed.*exit\(3\)/);
    await start(page, `${WITH_A_MACHINE}while True: pass\n`);
    await expect(followed(page)).toBeVisible();
  } finally {
    await server.stop();
  }
  await ended(page, "Failed");
  await expect(results(page)).toContainText("connection to the server is lost");
  await expect(followed(page)).toHaveCount(0);
});
