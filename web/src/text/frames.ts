// What a frame is used for, in words.

import { type FrameUse, frameAddress, frameUse, mapperOf } from "../kernel/frames";
import { heapPageAt } from "../kernel/heap";
import { contains } from "../kernel/kernel";
import { LEVEL_NAMES, walk } from "../kernel/paging";
import type { Picture } from "../kernel/picture";
import { heapRegion } from "../kernel/systems/blocks";
import { referencesTo } from "../kernel/systems/region";
import { cachedPageIn } from "../kernel/systems/storage";
import { formatAddress } from "./format";
import { blockName } from "./systems";
import { absence } from "./values";

/** In the order of the legend. */
export const USE_WORDS: Record<FrameUse, string> = {
  kernel: "kernel",
  table: "page table",
  data: "data",
  heap: "heap",
  lent: "application’s",
  taken: "just taken",
  pooled: "in a pool",
  free: "free",
  absent: "no RAM",
};

function whereMapped({ kernel, label }: Picture, frame: bigint): string | null {
  const mapper = mapperOf(kernel, frame);
  if (!mapper) return null;
  const where = `mapped at ${label(mapper.address) ?? formatAddress(mapper.address)}`;
  const isRetired = absence(walk(kernel, mapper.address).leaf?.value ?? 0n) === "retired";
  if (isRetired) return `was ${where}, not yet freed`;
  return mapper.huge ? `${where}, in a 2 MiB page` : where;
}

function systemsUse({ kernel }: Picture, frame: bigint): string | null {
  if (contains(heapRegion(kernel), kernel.geometry.linearBase + frame)) return "the allocator’s";
  const cached = cachedPageIn(kernel, frame);
  if (cached) return `the page cache’s, with ${blockName(kernel, cached.block)}`;
  const references = referencesTo(kernel, frame);
  return references > 1 ? `shared by ${references} entries` : null;
}

function userOf(picture: Picture, number: number): string {
  const { kernel, label } = picture;
  const frame = frameAddress(number);
  const linear = kernel.geometry.linearBase + frame;
  const use = frameUse(kernel, number);
  switch (use) {
    case "kernel":
      return kernel.table.get("slab.nodes", frame)
        ? "a slab of the kernel’s records"
        : "the kernel’s, since boot";
    case "table": {
      const { level = 0, address = 0n } = mapperOf(kernel, frame) ?? {};
      return `the ${LEVEL_NAMES[level - 1]} for ${formatAddress(address)}`;
    }
    case "data":
      return whereMapped(picture, frame) ?? "data";
    case "heap":
      return `a heap page, in chunks of ${heapPageAt(kernel, linear)?.chunkSize} bytes`;
    case "lent":
      return [
        label(linear),
        systemsUse(picture, frame) ?? "the application’s to free",
        whereMapped(picture, frame),
      ]
        .filter(Boolean)
        .join(", ");
    case "taken":
      return "taken by a running call";
    case "free":
    case "pooled": {
      const free = use === "free" ? "free" : "free, in a pool";
      const mapped = whereMapped(picture, frame);
      return mapped ? `${free}, yet ${mapped.replace(/, not yet freed$/, "")}` : free;
    }
    case "absent":
      return kernel.geometry.isInOsv ? "OSv’s own, or no RAM" : USE_WORDS.absent;
    default:
      return USE_WORDS[use];
  }
}

export function describeFrame(picture: Picture, number: number): string {
  return `Frame ${formatAddress(frameAddress(number))}: ${userOf(picture, number)}`;
}
