// Other fits, superblock sizes and builds of the kernel, and a server whose kernel is rebuilt.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { App, expect, ROOT, Server, test } from "../../web/harness/test";
import { CLAIM } from "./debugging";
import { click, machineAfter, map, seriousFindings } from "./gestures";

const KERNEL = "server/pagewalk/assets/kernel.elf";

/** Quicker than a build: the same code, with a word before each line of one of its sources. */
const RELABEL = `
import sys, zipfile
from pagewalk.builds import archive
from pagewalk.builds.build import installed_build
from pagewalk.guest.assets import KERNEL
members = dict(installed_build().members)
path = archive.SOURCE + "${CLAIM}"
members[path] = members[path].replace(b"\\n", b"\\n/*mine*/")
image = KERNEL.read_bytes()[: zipfile.ZipFile(KERNEL).infolist()[0].header_offset]
open(sys.argv[1], "wb").write(archive.pack(image, members, KERNEL.name))
`;

function relabelledKernel(info) {
  execFileSync(`${ROOT}.venv/bin/python`, ["-c", RELABEL, info.outputPath("mine.elf")]);
  return info.outputPath("mine.elf");
}

/** Serves from a copy of the checkout, whose kernel a test may replace. */
async function inCopy(info, folders, page, use) {
  const root = info.outputPath("checkout");
  for (const folder of folders) cpSync(ROOT + folder, `${root}/${folder}`, { recursive: true });
  for (const name of ["scenarios", ".venv"]) symlinkSync(ROOT + name, `${root}/${name}`);
  const server = await Server.startWith({ PYTHONPATH: `${root}/server` });
  try {
    await use(new App(page, server), root);
  } finally {
    await server.stop();
  }
}

async function lineOfClaim(app) {
  await app.stepUntil("Claim superblocks", "ArrowLeft");
  return app.page.locator(".excerpt.shown .current").first();
}

const sides = (page) => page.locator(".side-head h3");

test("a rebuilt kernel is offered, and each machine shows the source of its own build @long", async ({
  page,
}, info) => {
  await inCopy(info, ["server"], page, async (app, root) => {
    await app.show(await machineAfter(app.server, { cores: 1 }, [[0, `a = ${map("8K")}`]]));
    await expect(await lineOfClaim(app)).toContainText("probe(");
    renameSync(relabelledKernel(info), `${root}/${KERNEL}`);
    await click(app, "Run it on the new build");
    await expect(page.locator(".family .current")).toContainText(/B\s*superblocks/);
    await expect(page.getByTestId("title")).toContainText("mmap returns");
    await expect(await lineOfClaim(app)).toContainText("/*mine*/");
    await app.press("b");
    await expect(page.locator(".family .current")).toContainText("original");
    await expect(await lineOfClaim(app)).not.toContainText("/*mine*/");
    await page.getByRole("radio", { name: "Compare" }).click();
    await expect(sides(page)).toHaveText([/superblocks, old build/, /superblocks\s*$/]);
  });
});

test("after an edit and make, the two builds are compared @long", async ({ page }, info) => {
  test.setTimeout(600_000);
  await inCopy(info, ["agent", "guest", "server", "tools"], page, async (app, root) => {
    await app.show(await machineAfter(app.server, { cores: 1 }, [[0, `a = ${map("8K")}`]]));
    const path = `${root}/${CLAIM}`;
    const code = readFileSync(path, "utf8");
    writeFileSync(path, code.replace("(byte != free) first", "(byte != free || index < 5) first"));
    execFileSync("make", ["-C", `${root}/guest`, "bare"]);
    await click(app, "Compare the two");
    await expect(page.locator(".call-table tbody")).toContainText(/3fff_?e000.*1_?7fff_?e000/s);
  });
});

test("the dialog boots another fit, size, application and build, and twins vary them @long", async ({
  app,
  page,
  server,
}, info) => {
  await app.open();
  await click(app, "New machine");
  await page.getByLabel(/^Superblock/).selectOption("2M");
  await page.getByRole("radio", { name: /^best/ }).check();
  await page.getByRole("radio", { name: /^quarantine/ }).check();
  const picker = page.locator(".kernel-choice input");
  await picker.setInputFiles({ name: "a.elf", mimeType: "text/plain", buffer: Buffer.from("no") });
  await expect(page.getByRole("alert")).toContainText("a.elf is not a whole build");
  expect(await seriousFindings(page, ".modal")).toEqual([]);
  await picker.setInputFiles(relabelledKernel(info));
  await expect(page.getByLabel(/^Kernel/)).toHaveValue(/^mine\.elf@/);
  await click(app, "Boot");
  await expect(page.locator(".config-tag")).toHaveText([
    "best fit · 2M",
    "mine.elf",
    "quarantine.cc",
  ]);
  await expect(page.getByRole("button", { name: "Keys and glossary" })).toBeInViewport({
    ratio: 1,
  });

  await app.type(`a = ${map("8K")}`);
  await page.getByRole("radio", { name: "Compare" }).click();
  await click(app, "Run it on another kernel");
  await page.getByRole("menuitem", { name: "Use superblocks of 256G" }).click();
  await expect(sides(page)).toHaveText([
    /2M superblocks \+ best fit/,
    /256G superblocks \+ best fit/,
  ]);
  const [, twin] = await server.api("GET", "machines");
  expect(twin.names.a).toBe("0x203fffffe000");
});

/** Holes of 16K, 8K and 12K in the baseline, each below a VMA. */
const HOLES = [
  ...["16K", "4K", "8K", "4K", "12K", "4K"].map((size, i) => `${"abcdef"[i]} = ${map(size)}`),
  ...["munmap(a, 16K)", "munmap(c, 8K)", "munmap(e, 12K)", `g = ${map("12K")}`],
];

for (const [fit, rows] of Object.entries({
  first: [/below b.*16K.*fits/],
  best: [/below b.*16K.*fits/, /below d.*8K.*too small/, /below f.*12K.*fits/, /12K.*smallest/],
  next: [/^from the rover at/, /^at .*fits/],
})) {
  test(`the baseline lists the gaps that ${fit} fit has tried @long`, async ({
    app,
    page,
    server,
  }) => {
    const calls = HOLES.map((line) => [0, line]);
    await app.show(await machineAfter(server, { design: "global", fit }, calls));
    await expect(page.locator(".hole-row")).toHaveText(rows);
  });
}
