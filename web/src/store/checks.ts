// Asks the kernel for its invariants whenever the live machine has come to rest.

import { create } from "zustand";
import type { Hazard } from "../api/types";
import { subjectsOf } from "../race/violations";
import { hex } from "../text/format";
import type { Recording } from "../trace/recording";
import { report } from "./navigation";
import { getPage, inform, type PageState, usePage } from "./store";

const REST_MS = 250;
/** A check walks the whole state while calls wait, so a large machine is checked only on request. */
const LARGEST_UNASKED = 20_000;
const MOST_LOCATED = 20;

interface Check {
  machine: string;
  steps: number;
  /** Each with the position after the last change of what it names. */
  violations: Hazard[];
}

export const useCheck = create<{ latest: Check | null }>(() => ({ latest: null }));

async function locate({ api, kernel }: Recording, text: string, before: number): Promise<Hazard> {
  const subjects = kernel ? subjectsOf(kernel, text) : [];
  const changes = await Promise.all(
    subjects.map(([prefix, key]) => api.lastChange(prefix, hex(key), before)),
  );
  const steps = changes.flatMap(({ step }) => step ?? []);
  return { text, step: steps.length > 0 ? Math.max(...steps) : null };
}

async function check(recording: Recording): Promise<Check> {
  const { id: machine, steps } = recording.status;
  const texts = (await recording.api.check()).violations;
  const violations = await Promise.all(
    texts.map((text, index) =>
      index < MOST_LOCATED ? locate(recording, text, steps) : { text, step: null },
    ),
  );
  const latest = { machine, steps, violations };
  if (recording === getPage().recording) useCheck.setState({ latest });
  return latest;
}

export async function checkNow(): Promise<void> {
  const { recording } = getPage();
  const outcome = recording && (await check(recording).catch(report));
  if (outcome && outcome.violations.length === 0)
    inform("Every invariant holds on the live machine.");
}

function isDue({ status, scene }: PageState): boolean {
  // A stopped machine has no QEMU, and looking at its past is no reason to boot one.
  if (!status || !scene || status.activity !== "idle" || status.pid === null || status.steps === 0)
    return false;
  const { latest } = useCheck.getState();
  if (latest?.machine === status.id && latest.steps === status.steps) return false;
  const { table } = scene.kernel;
  const size = table.column("node.kind").size + table.column("pte.value").size;
  return scene.position === status.steps && size <= LARGEST_UNASKED;
}

export function keepChecking(): void {
  let timer: number | undefined;
  usePage.subscribe((page, before) => {
    if (page.scene === before.scene) return;
    clearTimeout(timer);
    const { recording } = page;
    // If a call starts meanwhile the check is refused, and the next rest brings another.
    if (recording && isDue(page))
      timer = window.setTimeout(() => check(recording).catch(() => {}), REST_MS);
  });
}
