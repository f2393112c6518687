// An access that succeeded against the page table, and where the old translation led.

import type { Step } from "../wire/steps";
import type { Kernel } from "./kernel";
import { pageOf, walk } from "./paging";

export interface StaleAccess {
  core: number;
  address: bigint;
  /** The frame that the address last translated to, if the steps at hand tell. */
  frame: bigint | null;
}

/** Takes back changes of entries, without touching the table, until the address translates. */
function formerFrame(kernel: Kernel, address: bigint, steps: readonly Step[]): bigint | null {
  const former = new Map<bigint, bigint>();
  const read = (entry: bigint) => former.get(entry) ?? kernel.table.get("pte.value", entry);
  const changes = steps
    .flatMap((step) => step.changes)
    .filter(({ field }) => field === "pte.value");
  for (;;) {
    const { physical } = walk(kernel, address, read);
    if (physical !== null) return pageOf(physical);
    const change = changes.pop();
    if (!change) return null;
    for (let i = 0n; i < change.run; i++) former.set(change.key + i, change.before);
  }
}

/** `recent` gives the steps that led here, and is asked only if there was such an access. */
export function staleAccessOf(
  kernel: Kernel,
  core: number,
  recent: () => Step[],
): StaleAccess | null {
  const address = kernel.table.get("core.stale_access", core);
  return address ? { core, address, frame: formerFrame(kernel, address, recent()) } : null;
}
