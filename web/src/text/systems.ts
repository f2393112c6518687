// The systems above the kernel API in words: their names, counters and states.

import { sum } from "d3-array";
import type { Kernel } from "../kernel/kernel";
import { allocatorOf, type BlockKind, heapRegion } from "../kernel/systems/blocks";
import { fileOfBlock } from "../kernel/systems/storage";
import type { SystemName } from "../kernel/systems/systems";
import type { StateWord } from "../kernel/systems/vmcache";
import type { Field } from "../wire/schema";
import { formatCount, formatSize } from "./format";

const TITLES: Record<SystemName, string> = {
  files: "Files",
  vmcache: "vmcache",
  exmap: "exmap",
  snapshots: "Snapshots",
  heap: "Heap",
};

export function systemTitle(kernel: Kernel, system: SystemName): string {
  return system === "heap" ? `${TITLES.heap}: ${allocatorOf(kernel)}` : TITLES[system];
}

export const BLOCK_WORDS: Record<BlockKind, string> = {
  used: "in use",
  free: "free",
  busy: "in hand",
  lost: "lost",
  records: "records",
  untouched: "untouched",
  other: "not given",
};

const NAME_DIGITS = "?abcdefghijklmnopqrstuvwxyz0123456789._-";

/** As in guest/apps/storage/file_name.h. */
export function unpackName(word: bigint): string {
  const base = BigInt(NAME_DIGITS.length);
  let name = "";
  for (let rest = word; rest > 0n; rest /= base) name += NAME_DIGITS[Number(rest % base)];
  return name;
}

export function stateName({ state, readers }: StateWord): string {
  return state === "Shared" ? `Shared ${readers}` : state;
}

/** "page 3 of data" */
export function blockName(kernel: Kernel, block: number): string {
  const file = fileOfBlock(kernel, block);
  return file ? `page ${block - file.firstBlock} of ${unpackName(file.name)}` : `block ${block}`;
}

/** From the start of the heap, which tells its blocks apart in fewer digits. */
export function heapOffset(kernel: Kernel, address: bigint): string {
  const { start, end } = heapRegion(kernel);
  const isInside = start <= address && address <= end;
  return isInside ? `+0x${(address - start).toString(16)}` : `0x${address.toString(16)}`;
}

export interface Counter {
  name: string;
  figure: string;
  about: string;
  field: Field;
}

type CounterSpec = [name: string, field: Field, about: string];

const COUNTERS: Record<SystemName, CounterSpec[]> = {
  files: [
    ["faults", "page_cache.misses", "Major faults: those that had to read the disk"],
    ["evictions", "page_cache.evictions", "Pages that have left the page cache"],
    ["reads", "disk.reads", "Blocks that the disk has read"],
    ["writes", "disk.writes", "Blocks that the disk has written: write-backs, and the file list"],
  ],
  vmcache: [
    ["misses", "vmcache.misses", "Pages that were Evicted when they were needed"],
    ["evictions", "vmcache.evictions", "Pages that have lost their frames"],
    ["disk writes", "disk.writes", "Blocks that the disk has written, for anyone"],
  ],
  exmap: [
    ["in the pool", "exmap.pool", "All of exmap’s frames, mapped or free"],
    ["free", "exmap_interface.free", "The frames in all free lists"],
    ["steals", "exmap_interface.steals", "How often an interface has taken another’s frames"],
  ],
  snapshots: [
    ["pages copied", "region.copies", "Write faults that found their frame shared"],
    ["tables helped with", "region.helped", "Page tables that a faulting writer has done"],
  ],
  heap: [
    ["blocks", "heap.blocks", "The blocks that the program holds"],
    ["held", "heap.bytes", "Their usable bytes"],
    ["region", "heap.size", "All that the allocator has to give"],
  ],
};

export function countersOf({ table }: Kernel, system: SystemName): Counter[] {
  return COUNTERS[system].map(([name, field, about]) => {
    const total = sum(table.column(field).values(), Number);
    const isSize = field === "heap.bytes" || field === "heap.size";
    return { name, field, about, figure: isSize ? formatSize(BigInt(total)) : formatCount(total) };
  });
}
