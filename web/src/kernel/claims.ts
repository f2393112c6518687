// What the recorded steps say about a race for superblocks. The bytes alone cannot tell.

import { argument, type Step } from "../wire/steps";
import type { Change } from "../wire/table";
import { FREE, RESERVED } from "./superblocks";

export interface Span {
  first: number;
  count: number;
}

/** A claim that went wrong. */
export interface Mishap {
  kind: "lost" | "overwritten";
  core: number;
  superblock: number;
  /** The byte that was there instead of 255. */
  found: number;
  /** The reservations that the core has given back since. */
  returned: Span[];
}

const ownerChanges = (step: Step) =>
  step.changes.filter(({ field }) => field === "superblock.owner");
const spanOf = ({ key, run }: Change): Span => ({ first: Number(key), count: run });

/** The latest mishap in the steps of one call. */
export function mishapIn(steps: readonly Step[]): Mishap | null {
  let mishap: Mishap | null = null;
  for (const step of steps) {
    const { core, probe } = step;
    if (probe === "superblock_lost") {
      const [superblock, found] = [argument(step, "superblock"), argument(step, "owner")];
      mishap = {
        kind: "lost",
        core,
        superblock: Number(superblock),
        found: Number(found),
        returned: [],
      };
    }
    for (const change of ownerChanges(step)) {
      const found = Number(change.before);
      if (Number(change.after) === FREE) mishap?.returned.push(spanOf(change));
      else if (probe === "superblock_store" && found !== FREE) {
        mishap = { kind: "overwritten", core, superblock: Number(change.key), found, returned: [] };
      }
    }
  }
  return mishap;
}

/** Which core wrote 254 where, latest first. */
export function reservationsIn(steps: readonly Step[]): (Span & { core: number })[] {
  return steps
    .flatMap((step) =>
      ownerChanges(step)
        .filter(({ after }) => Number(after) === RESERVED)
        .map((change) => ({ ...spanOf(change), core: step.core })),
    )
    .reverse();
}

export function covers({ first, count }: Span, index: number): boolean {
  return first <= index && index < first + count;
}
