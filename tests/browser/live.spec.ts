import { expect, test } from "../../web/harness/test";
import { click, seriousFindings } from "./gestures";

/** The sizes of some trees, in the kernel's last summary of a workload that has ended. */
async function treeSizes(page, server, id, trees) {
  await expect(page.getByTestId("run-time")).toContainText("Finished");
  const { live } = await server.api("GET", `machines/${id}`);
  return trees.map((tree) => Number(live.entities.tree[tree].count));
}

test("the live view shows the kernel's own counts, pauses into the detailed view, and resumes", async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2 });
  const vmas = page.getByRole("img", { name: /^VMAs, by core/ });
  await app.show(machine);
  await page.getByRole("radio", { name: "Live" }).click();
  await page.getByLabel("Count").fill("300");
  await click(app, /^fill/);
  const sizes = await treeSizes(page, server, machine.id, ["0x0", "0x2"]);
  expect(sizes[0]).toBeGreaterThanOrEqual(300);
  await expect(vmas).toHaveAccessibleName(`VMAs, by core: ${sizes.join(", ")}`);
  await expect(page.getByRole("region", { name: "Superblocks" })).toContainText("2 claimed");
  expect(await seriousFindings(page, "main")).toEqual([]);

  await click(app, /Pause and inspect/);
  await expect(page.locator(".bucket-layer")).toContainText(`${sizes[0]} VMAs`);
  await click(app, "Resume");
  await expect(page.getByTestId("liveness")).toHaveText("Live · running freely");

  await page.getByLabel("Workload", { exact: true }).selectOption("pipeline");
  await click(app, "Start the workload");
  await expect(page.getByRole("region", { name: "Shootdowns" })).toContainText(
    /[1-9][\d,]* in all/,
  );
  await page.getByRole("radio", { name: "Kernel" }).click();
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
  await app.press("ArrowLeft");
  await expect(page.getByRole("button", { name: /Continue from here.*ran freely/ })).toBeDisabled();
});

test("on the baseline the live view shows the one tree and the pools", { tag: "@long" }, async ({
  app,
  page,
  server,
}) => {
  const machine = await server.api("POST", "machines", { cores: 2, design: "global" });
  await server.api("POST", `machines/${machine.id}/workload`, { name: "fill", count: 50 });
  await page.goto(`${server.link}#v=1&machine=${machine.id}`);
  const [size] = await treeSizes(page, server, machine.id, ["0x80"]);
  await expect(page.getByRole("region", { name: "The one VMA tree" })).toContainText(
    `${size} VMAs`,
  );
  await expect(page.getByRole("region", { name: "Physical frames" })).toContainText(
    "In the shared pool",
  );
  await app.press("v");
  await expect(page.getByTestId("liveness")).toHaveText("Live · idle");
});
