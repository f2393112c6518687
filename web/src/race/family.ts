// Machines that were made from one another: branches, and twins of another design.

import {
  BASELINE,
  designName,
  extraTunings,
  NO_APP,
  NO_DISK,
  USUAL_FIT,
  USUAL_HEAP,
  USUAL_HEAP_SIZE,
  USUAL_SUPERBLOCK,
  withoutHash,
} from "../api/options";
import type { Status } from "../api/types";

export function originOf({ parent, twin }: Status): string | null {
  return parent?.id ?? twin;
}

/** All machines that are related to one, in the order in which they were made. */
export function familyOf(id: string, machines: readonly Status[]): Status[] {
  const origins = new Map(machines.map((machine) => [machine.id, originOf(machine)]));
  function ancestor(descendant: string): string {
    const origin = origins.get(descendant);
    return origin ? ancestor(origin) : descendant;
  }
  return machines.filter((machine) => ancestor(machine.id) === ancestor(id));
}

/** A, B, … Z, AA, AB, … */
export function letterFor(index: number): string {
  const last = String.fromCharCode(65 + (index % 26));
  return index < 26 ? last : letterFor(Math.floor(index / 26) - 1) + last;
}

export function describeConfig({ config, build }: Status): string {
  const { design, bugs, fit, superblock_size: size, app, kernel } = config;
  const { disk, resident_limit, eviction, heap, heap_size } = config;
  const hasUsualSize = size === USUAL_SUPERBLOCK || design === BASELINE;
  const parts = [
    hasUsualSize ? designName(design) : `${size} ${design}`,
    fit !== USUAL_FIT && `${fit} fit`,
    ...extraTunings(config),
    disk !== NO_DISK && `${eviction} with ${resident_limit} frames`,
    heap !== USUAL_HEAP && `${heap} heap${heap_size === USUAL_HEAP_SIZE ? "" : ` of ${heap_size}`}`,
    ...bugs,
    app !== NO_APP && withoutHash(app),
    kernel && withoutHash(kernel),
  ];
  return parts.filter(Boolean).join(" + ") + (build.is_outdated ? ", old build" : "");
}

/** What went wrong on a machine, in a word. */
export function troubleOf({ failure, deadlock, hazards, program }: Status): string | null {
  if (failure) return failure.kind === "exit" ? "stopped" : failure.kind;
  if (deadlock) return "deadlock";
  if (hazards.length > 0) return "hazard";
  return program?.failed ? "unexpected" : null;
}

export function canBranchAt({ replayable_until }: Status, position: number): boolean {
  return replayable_until === null || position <= replayable_until;
}
