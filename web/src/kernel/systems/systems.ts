// Which of the systems in guest/apps a machine has, and which of them a step or an address is in.

import type { Field } from "../../wire/schema";
import type { Step } from "../../wire/steps";
import { contains, type Kernel } from "../kernel";
import { heapRegion } from "./blocks";
import { regionWindow } from "./region";
import { blockAt } from "./storage";
import { surfaceOf, vmcacheRange } from "./vmcache";

export const SYSTEMS = ["files", "vmcache", "exmap", "snapshots", "heap"] as const;
export type SystemName = (typeof SYSTEMS)[number];

/** A system exists while this is not 0. */
const SIGNS: Record<SystemName, Field> = {
  files: "disk.blocks",
  vmcache: "vmcache.pages",
  exmap: "exmap.size",
  snapshots: "region.size",
  heap: "heap.size",
};

const FOLDERS: Record<string, SystemName> = {
  storage: "files",
  vmcache: "vmcache",
  exmap: "exmap",
  snapshots: "snapshots",
  heaps: "heap",
};

export function systemsOf({ table }: Kernel): SystemName[] {
  return SYSTEMS.filter((system) => table.get(SIGNS[system]) !== 0n);
}

/** The disk works for all of them, so its steps belong to none. */
export function systemOfStep({ file }: Step): SystemName | undefined {
  const [, folder = "", name] = file.match(/^guest\/apps\/(\w+)\/(\w+)/) ?? [];
  return name === "disk" ? undefined : FOLDERS[folder];
}

/** From the top down: vmcache may lie on exmap's surface, and both show a file. */
export function systemsAt(kernel: Kernel, address: bigint): SystemName[] {
  const ranges = {
    vmcache: vmcacheRange(kernel),
    exmap: surfaceOf(kernel),
    snapshots: regionWindow(kernel),
    heap: heapRegion(kernel),
  };
  const around = SYSTEMS.filter((each) => each !== "files" && contains(ranges[each], address));
  return blockAt(kernel, address) === null ? around : [...around, "files"];
}
