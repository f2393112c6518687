// What several specs do to the page.

import { AxeBuilder, expect } from "../../web/harness/test";

export const map = (size) => `mmap(NULL, ${size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)`;

/** With `within`, axe looks only at that part of the page, which is much quicker. */
export async function seriousFindings(page, ...within) {
  const axe = within.reduce((builder, part) => builder.include(part), new AxeBuilder({ page }));
  const { violations } = await axe.options({ resultTypes: ["violations"] }).analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
}

export async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...bytes]],
  );
  await page.dispatchEvent("main", "dragover", { dataTransfer });
  await expect(page.getByText("Drop a scenario")).toBeVisible();
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

export async function click(app, name) {
  await app.page.getByRole("button", { name }).click();
  await app.settled();
}

/** Starts two calls on cores 0 and 1 through the Race dialog. */
export async function race(app, first, second) {
  await app.press("r");
  await app.page.getByLabel("Call for core 0").fill(first);
  await app.page.getByLabel("Call for core 1").fill(second);
  await click(app, "Start 2 calls");
}

export const card = (page, core) => page.locator(`.runner[data-core="${core}"] button`);

/** Moves one core by its key until its card says `text`. */
export async function moveUntil(app, core, text) {
  while (!(await card(app.page, core).innerText()).match(text)) {
    const before = await app.position();
    await app.press(`Shift+Digit${core}`);
    expect(await app.position(), `moving core ${core} on to "${text}"`).toBeGreaterThan(before);
  }
}

/** Lets cores run their calls to the end, one after another. */
export async function finish(app, ...cores) {
  await app.press("1");
  for (const core of cores) await moveUntil(app, core, "Returned");
  await app.press("3");
}

/** Makes calls by HTTP, each given as [core, line], to get to where a test begins. */
export async function machineAfter(server, config, calls) {
  const machine = await server.api("POST", "machines", config);
  for (const [core, line] of calls)
    await server.api("POST", `machines/${machine.id}/calls`, { core, do: line });
  return machine;
}
