// Takes the pictures in docs/images. Run `npm run screenshots` in web/.

import {
  currentLine,
  halted,
  press,
  sourceLine,
  terminal,
  typeCommand,
} from "../../tests/browser/debugging";
import { click } from "../../tests/browser/gestures";
import { run } from "../../tests/browser/scripting";
import { guess, mainButton, openLesson, openQuestion } from "../../tests/browser/studying";
import { SYSTEM_SCENES } from "./systemScenes";
import { App, expect, ROOT, Server, test } from "./test";

const ANONYMOUS = "MAP_PRIVATE|MAP_ANONYMOUS";
const map = (name: string, size: string, core = 0) => ({
  core,
  do: `${name} = mmap(NULL, ${size}, PROT_READ|PROT_WRITE, ${ANONYMOUS})`,
});

const BUSY_BUCKET = {
  title: "Freeing another core’s memory",
  description: "Core 0 made these mappings, and cores 2 and 3 have used one. Now core 1 unmaps it.",
  view: { name: "kernel", detail: "step" },
  steps: [
    map("heap", "512K"),
    map("own", "1M", 1),
    map("big", "3G", 2),
    ...["a", "b", "c", "d", "e", "f", "g", "h"].map((name, i) => map(name, `${8 << (i % 3)}K`)),
    { do: "touch(heap, 384K)" },
    { core: 2, do: "munmap(a, 8K)" },
    { core: 2, do: "munmap(f, 32K)" },
    { do: "touch(c, 32K)" },
    { core: 1, do: "store(own, 1)" },
    { do: "store(d, 42)" },
    { core: 2, do: "load(d)" },
    { core: 3, do: "load(d)" },
    {
      core: 1,
      do: "munmap(d, 8K)",
      say: "The frame cannot be freed until every core has answered.",
    },
  ],
};

const GROWING_TREE = `import pagewalk
from pagewalk import K

rows = []
with pagewalk.Machine(cores=2) as m:
    for count in range(1, 25):
        m.touch(m.map(count * 4 * K), count * 4 * K)
        rows.append({"mappings": count, "faults": m.measure().faults})
    m.keep()

pagewalk.Table(rows).plot("mappings", "faults")
`;

async function save(app: App, name: string): Promise<void> {
  await app.page.waitForLoadState("networkidle");
  await app.page.screenshot({ path: `${ROOT}docs/images/${name}.png`, animations: "disabled" });
}

test("kernel.png", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "open?name=busy.yaml", JSON.stringify(BUSY_BUCKET)));
  await app.press("Shift+ArrowRight", BUSY_BUCKET.steps.length);
  await app.stepUntil("Answer the shootdown", "ArrowLeft");
  await app.press("ArrowLeft");
  await page.getByRole("button", { name: "Show fewer steps" }).dblclick();
  await page.mouse.click(700, 2);
  await expect(page.locator(".excerpt.shown .current").first()).toBeInViewport();
  await save(app, "kernel");
});

test("presentation.png", async ({ app, server }) => {
  const machine = await server.api("POST", "open?name=busy.yaml", JSON.stringify(BUSY_BUCKET));
  await app.show(machine, "&present");
  await app.press("Shift+ArrowRight", BUSY_BUCKET.steps.length);
  await app.stepUntil("Erase the VMA", "ArrowLeft");
  await save(app, "presentation");
});

test("basics.png", async ({ app }) => {
  await app.open();
  await app.stepUntil("The access reaches the frame");
  await save(app, "basics");
});

test("lesson.png", async ({ app, page, server }) => {
  await server.api("PUT", "course/student", { student: "student-1" });
  await app.open();
  await openLesson(app, "munmap, splits and merges");
  while (!(await page.locator(".prediction.is-right, .prediction.is-wrong").count())) {
    if (await openQuestion(page).count()) await guess(page);
    else await mainButton(page).click();
    await app.settled();
  }
  await page.mouse.move(700, 2);
  await save(app, "lesson");
});

test("race.png", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "examples/lost-swap"));
  await app.press("Shift+ArrowRight", 3);
  await app.press("Home");
  await app.stepUntil("Reserve with 254");
  await app.press("ArrowRight");
  const choice = await app.position();
  await page.locator(".runner", { hasText: "Branch" }).getByRole("button").click();
  await app.settled();
  await app.press("Shift+ArrowRight", 2);
  await app.press("b");
  await expect(page.locator(".family .current")).toContainText("original");
  expect(await app.position()).toBe(choice);
  await app.stepUntil("Swap 255 for the owner");
  await page.locator(".layer-toggle[aria-expanded=false]").first().click();
  await page.mouse.click(700, 2);
  await save(app, "race");
});

test("compare.png", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "examples/two-designs"));
  await page.getByRole("radio", { name: "Compare" }).click();
  await page.getByRole("button", { name: "Run it on the baseline" }).click();
  await page.locator(".call-table tbody button", { hasText: "mmap(" }).last().click();
  await expect(page.locator(".call-table .current")).toContainText("mmap(");
  await save(app, "compare");
});

test("gdb.png", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "open?name=busy.yaml", JSON.stringify(BUSY_BUCKET)));
  await app.press("Shift+ArrowRight", 3);
  await app.stepUntil("Claim superblocks", "ArrowLeft");
  await app.press("h");
  await halted(page);
  await page.keyboard.press("Control+l");
  await sourceLine(page, "settle(run, owner)").locator(".line-number").click();
  await press(page, /^Continue/);
  await expect(currentLine(page)).toContainText("settle(run, owner)");
  await typeCommand(page, "vm superblocks");
  await expect(terminal(page)).toContainText("reserved");
  await save(app, "gdb");
});

test("script.png", async ({ app, page }) => {
  await app.open();
  await app.press("v");
  await app.press("p");
  await run(page, GROWING_TREE);
  await app.settled();
  await save(app, "script");
});

test("application.png", async ({ app, page }) => {
  await app.open();
  await app.press("v");
  await app.press("u");
  await click(app, /^Build and run/);
  await click(app, "Run make_table");
  await click(app, "Step into square");
  await app.stepUntil(/Fill the page/);
  await page.mouse.move(700, 2);
  await save(app, "application");
});

test("scenario.png", async ({ app, page, server }) => {
  await app.open(`#v=1&machine=${(await server.api("POST", "machines", { cores: 2 })).id}`);
  for (const line of [map("a", "16K").do, "store(a, 7)", "load(a)", "load(a + 16K)"])
    await app.type(line, line === "load(a)" ? 1 : 0);
  await click(app, "Save as scenario");
  await expect(page.locator(".draft-state")).toHaveText("A valid scenario");
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(
    "  - do: touch(a, 12K)\n    predict:\n      ask: How many page faults does this take?\n" +
      "      answer: change(fault())\n",
  );
  await expect(page.locator(".marked-line")).toBeVisible();
  await page.mouse.move(700, 2);
  await save(app, "scenario");
});

test("benchmarks.png", async ({ app, page }) => {
  test.setTimeout(600_000);
  await app.open();
  await page.getByRole("radio", { name: "Bench" }).click();
  await page.getByLabel("Pages for each core").fill("5000");
  await click(app, "Run");
  await expect(page.getByRole("status").getByText("Finished")).toBeVisible({ timeout: 590_000 });
  await page.mouse.move(700, 2);
  await save(app, "benchmarks");
});

test("live.png", async ({ app, page, server }) => {
  await app.show(await server.api("POST", "machines", { cores: 64 }));
  await page.getByRole("radio", { name: "Live" }).click();
  await page.getByRole("button", { name: /^mixed/ }).click();
  await expect(page.getByTestId("run-time")).toHaveText(/for \d\d\.\d s/);
  await save(app, "live");
});

/** Runs the lines, and goes back to the last step with that title. */
async function saveSystem(
  app: App,
  name: string,
  scenario: { steps: unknown[] },
  title: string,
): Promise<void> {
  const view = { name: "kernel", detail: "phase", layers: ["walk", "frames"] };
  const text = JSON.stringify({ ...scenario, view });
  const machine = await app.server.api("POST", `open?name=${name}.yaml`, text);
  await app.show(machine);
  await app.press("Shift+ArrowRight", scenario.steps.length);
  await app.stepUntil(title, "ArrowLeft");
  await app.page.mouse.click(700, 2);
  await expect(app.page.locator(".excerpt.shown .current").first()).toBeInViewport();
  await save(app, name);
}

for (const [name, { stopAt, ...scenario }] of Object.entries(SYSTEM_SCENES)) {
  test(`${name}.png`, ({ app }) => saveSystem(app, name, scenario, stopAt));
}

test("program.png", async ({ page }) => {
  test.skip(!process.env.PAGEWALK_OSV_KERNEL, "PAGEWALK_OSV_KERNEL is not set to an OSv kernel");
  const join = "select count(*) from range(300000) a join range(300000) b using (range);";
  const server = await Server.watch("duckdb", "-list", "-c", join.repeat(300));
  try {
    const app = new App(page, server);
    await app.show((await server.api("GET", "machines"))[0]);
    await page.getByRole("button", { name: /run freely/ }).click();
    await expect(page.getByTestId("run-time")).toContainText(/for 1\d\.\d s/);
    await page.getByRole("button", { name: /up to its next memory call/ }).click();
    await expect(page.getByTestId("title")).toHaveText(/begins/);
    await app.press("ArrowRight", 2);
    await page.mouse.move(700, 2);
    await page.screenshot({ path: `${ROOT}docs/images/program.png`, animations: "disabled" });
  } finally {
    await server.stop();
  }
});
