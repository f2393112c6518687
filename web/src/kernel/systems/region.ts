// Reads the region and its snapshots, which lie one after the other in a window of addresses.

import { nameOf } from "../../wire/schema";
import type { Kernel, Range } from "../kernel";
import { HUGE_PAGE, ROOT_LEVEL, walk } from "../paging";

const MOST_SNAPSHOTS = 4;

export interface RegionView extends Range {
  /** Null for the region itself. */
  slot: number | null;
  /** A snapshot that is being made or destroyed has page tables, but cannot be read. */
  isReadable: boolean;
}

function strideOf({ table }: Kernel): bigint {
  return (table.get("region.size") + HUGE_PAGE - 1n) & -HUGE_PAGE;
}

export function regionWindow(kernel: Kernel): Range {
  const start = kernel.table.get("region.start");
  return { start, end: start + BigInt(1 + MOST_SNAPSHOTS) * strideOf(kernel) };
}

export function jobOf({ table }: Kernel): string {
  return nameOf("region.job", table.get("region.job"));
}

/** The region, and then the snapshots from the last slot down, which is mostly the newest first. */
export function regionViews(kernel: Kernel): RegionView[] {
  const { table } = kernel;
  const viewAt = (slot: number | null): RegionView => {
    const start = table.get("region.start") + BigInt((slot ?? -1) + 1) * strideOf(kernel);
    const isReadable = slot === null || table.get("snapshot.start", slot) !== 0n;
    return { slot, isReadable, start, end: start + table.get("region.size") };
  };
  const snapshots = Array.from({ length: MOST_SNAPSHOTS }, (_, slot) => viewAt(slot)).filter(
    (view) => view.isReadable || walk(kernel, view.start).entries.length === ROOT_LEVEL,
  );
  return [viewAt(null), ...snapshots.reverse()];
}

/** How many entries lead to a frame, by the region's own count. */
export function referencesTo({ table }: Kernel, frame: bigint): number {
  return 1 + table.number("shared_frame.others", frame);
}
