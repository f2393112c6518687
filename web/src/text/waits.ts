// What a core waits for, in words.

import type { Kernel } from "../kernel/kernel";
import { holdersOf, readLock } from "../kernel/locks";
import { readPage } from "../kernel/systems/vmcache";
import { nameOf, setBits } from "../wire/schema";
import { formatCores } from "./format";
import { lockName } from "./values";

/** By the wait's key, as in guest/apps/snapshots/region.h. */
const OF_SNAPSHOTS = [
  "the latch of a page of the region",
  "a snapshot’s instant to be fixed",
  "the cores that help with its tables",
  "the shootdown of the core that has copied its page",
  "another core to start making or destroying a snapshot",
];

/** Null if the core does not wait. */
export function awaitedBy(kernel: Kernel, core: number): string | null {
  const { table } = kernel;
  const key = table.number("core.wait_key", core);
  const what = nameOf("core.waits_for", table.get("core.waits_for", core));
  switch (what) {
    case "nothing":
      return null;
    case "lock": {
      const holders = holdersOf(readLock(kernel, key));
      return `${lockName(kernel, key)}, ${holders.length ? `held by ${formatCores(holders)}` : "which is free now"}`;
    }
    case "superblock":
      return `the 254 in superblock ${key} to be settled`;
    case "shootdown":
      return `${formatCores(setBits(table.get("shootdown.pending", core)))} to answer its shootdown`;
    case "frame_tree":
      return `another core to finish with LLFree tree ${key}`;
    case "fault":
      return `core ${key} to finish its fault`;
    case "disk":
      return "its turn at the disk";
    case "page": {
      const { holders } = readPage(kernel, key);
      return `vmcache’s page ${key}, fixed by ${holders.length ? formatCores(holders) : "another call"}`;
    }
    case "eviction":
      return "another core’s eviction";
    case "interface":
      return "another free on its interface of exmap";
    case "snapshot":
      return OF_SNAPSHOTS[key] ?? "a snapshot";
    case "table":
      return "a list that another core is changing";
    default:
      return `another core to finish with a ${what.replace("_", " ")}`;
  }
}
