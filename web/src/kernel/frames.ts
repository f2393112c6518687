// Reads LLFree's counters and bits, and says what each frame is used for.

import { part } from "../wire/schema";
import type { Kernel } from "./kernel";
import { type Location, locate, PAGE } from "./paging";

export const ROW_FRAMES = 64;
export const RESERVATION_KINDS = ["fixed", "movable", "huge"] as const;

export type FrameUse = "free" | "kernel" | "table" | "data" | "taken" | "absent";

export interface Reservation {
  core: number;
  kind: string;
  tree: number;
  free: number;
}

export interface FrameTree {
  /** The tree's own counter. While it is reserved, the reservation counts the rest. */
  globalFree: number;
  free: number;
  reserved: boolean;
  reservation: Reservation | undefined;
}

export const frameNumber = (frame: bigint): number => Number(frame / PAGE);
export const frameAddress = (number: number): bigint => BigInt(number) * PAGE;

export function reservationOwner(key: bigint): { core: number; kind: string } {
  const kinds = RESERVATION_KINDS.length;
  return {
    core: Math.floor(Number(key) / kinds),
    kind: RESERVATION_KINDS[Number(key) % kinds] ?? "",
  };
}

export function readReservation(kernel: Kernel, key: bigint, word: bigint): Reservation | null {
  if (!part("reservation.word", "present", word)) return null;
  const firstFrame = part("reservation.word", "row", word) * ROW_FRAMES;
  return {
    ...reservationOwner(key),
    tree: Math.floor(firstFrame / kernel.geometry.treeFrames),
    free: part("reservation.word", "free", word),
  };
}

export function frameTrees(kernel: Kernel): FrameTree[] {
  const { table, geometry } = kernel;
  return table.derive("frame trees", ["frame_tree.word", "reservation.word"], () => {
    const reservations = new Map<number, Reservation>();
    for (const [key, word] of table.column("reservation.word")) {
      const reservation = readReservation(kernel, key, word);
      if (reservation) reservations.set(reservation.tree, reservation);
    }
    const length = Math.ceil(geometry.frameCount / geometry.treeFrames);
    return Array.from({ length }, (_, tree) => {
      const word = table.get("frame_tree.word", tree);
      const globalFree = part("frame_tree.word", "free", word);
      const reservation = reservations.get(tree);
      const reserved = part("frame_tree.word", "reserved", word) === 1;
      return { globalFree, free: globalFree + (reservation?.free ?? 0), reserved, reservation };
    });
  });
}

export function readChild({ table }: Kernel, child: number): { free: number; huge: boolean } {
  const word = table.get("frame_child.word", child);
  return {
    free: part("frame_child.word", "free", word),
    huge: part("frame_child.word", "huge", word) === 1,
  };
}

function isUsed(kernel: Kernel, number: number): boolean {
  const row = kernel.table.get("frame_row.bits", Math.floor(number / ROW_FRAMES));
  if ((row >> BigInt(number % ROW_FRAMES)) & 1n) return true;
  return readChild(kernel, Math.floor(number / kernel.geometry.childFrames)).huge;
}

/** The entry that names a frame, placed in the page table. */
export function mapperOf(kernel: Kernel, frame: bigint): Location | null {
  const entry = kernel.entries.naming(frame);
  return entry === undefined ? null : locate(kernel, entry);
}

export function frameUse(kernel: Kernel, number: number): FrameUse {
  const { table, geometry } = kernel;
  if (number >= geometry.frameCount) return "absent";
  if (!isUsed(kernel, number)) return "free";
  const frame = frameAddress(number);
  for (const [start, size] of table.column("boot_range.size")) {
    if (start <= frame && frame < start + size) {
      return table.get("boot_range.hole", start) ? "absent" : "kernel";
    }
  }
  if (table.column("slab.nodes").has(frame)) return "kernel";
  const mapper = mapperOf(kernel, frame);
  if (!mapper) return "taken";
  return mapper.level > 1 ? "table" : "data";
}

export function childUses(kernel: Kernel, child: number): FrameUse[] {
  const length = kernel.geometry.childFrames;
  const uses = kernel.table.derive(
    "child uses",
    ["frame_row.bits", "frame_child.word", "slab.nodes", "pte.value"],
    () => new Map<number, FrameUse[]>(),
  );
  const known =
    uses.get(child) ?? Array.from({ length }, (_, i) => frameUse(kernel, child * length + i));
  uses.set(child, known);
  return known;
}

/** The lowest frame that is free, from a frame on. */
export function firstFreeFrame(kernel: Kernel, from = 0): number {
  const { frameCount, childFrames } = kernel.geometry;
  for (let number = from; number < frameCount; number++) {
    if (number % childFrames === 0 && readChild(kernel, number / childFrames).free === 0) {
      number += childFrames - 1;
    } else if (!isUsed(kernel, number)) {
      return number;
    }
  }
  return from;
}
