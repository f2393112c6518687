// Reads LLFree's counters and bits, and says what each frame is used for.

import { sum } from "d3-array";
import { type Field, part, setBits } from "../wire/schema";
import { freeBlockAt, freeList, pooledFrames } from "./baseline";
import { heapPageAt } from "./heap";
import type { Kernel } from "./kernel";
import { HUGE_PAGE, isKernelAddress, type Location, locate, PAGE } from "./paging";

export const ROW_FRAMES = 64;
export const RESERVATION_KINDS = ["fixed", "movable", "huge"] as const;

export type FrameUse =
  "free" | "pooled" | "kernel" | "table" | "data" | "heap" | "lent" | "taken" | "absent";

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
    const length = geometry.isBaseline ? 0 : Math.ceil(geometry.frameCount / geometry.treeFrames);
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

export function freeFrames(kernel: Kernel): number {
  if (kernel.geometry.isBaseline) return freeList(kernel).frames + pooledFrames(kernel);
  return sum(frameTrees(kernel), (tree) => tree.free);
}

function hasBit({ table }: Kernel, field: Field, number: number): boolean {
  const row = table.get(field, Math.floor(number / ROW_FRAMES));
  return row !== 0n && ((row >> BigInt(number % ROW_FRAMES)) & 1n) === 1n;
}

function isUsed(kernel: Kernel, number: number): boolean {
  if (hasBit(kernel, "frame_row.bits", number)) return true;
  return readChild(kernel, Math.floor(number / kernel.geometry.childFrames)).huge;
}

/** The frames that are the application's to free: how many, and the lowest. */
export function lentFrames({ table }: Kernel): { count: number; first: number } {
  return table.derive("lent frames", ["lent_row.bits"], () => {
    let [count, first] = [0, Number.POSITIVE_INFINITY];
    for (const [row, word] of table.column("lent_row.bits")) {
      const bits = setBits(word);
      count += bits.length;
      first = Math.min(first, Number(row) * ROW_FRAMES + (bits[0] ?? 0));
    }
    return { count, first };
  });
}

export interface Mapper extends Location {
  /** The frame is one of a 2 MiB page's, and `address` is that of its own 4 KiB. */
  huge: boolean;
}

/** The entry that names a frame, placed in the page table. The kernel's own do not count. */
export function mapperOf(kernel: Kernel, frame: bigint): Mapper | null {
  const entry = kernel.entries.naming(frame);
  const small = entry === undefined ? null : locate(kernel, entry);
  if (small) return { ...small, huge: false };
  for (const each of kernel.entries.namingBlockOf(frame)) {
    const where = locate(kernel, each);
    if (where?.level === 2 && !isKernelAddress(kernel, where.address)) {
      return { level: 2, address: where.address + (frame % HUGE_PAGE), huge: true };
    }
  }
  return null;
}

export function frameUse(kernel: Kernel, number: number): FrameUse {
  const { table, geometry } = kernel;
  if (number >= geometry.frameCount) return "absent";
  if (!isUsed(kernel, number)) {
    return geometry.isBaseline && !freeBlockAt(kernel, number) ? "pooled" : "free";
  }
  const frame = frameAddress(number);
  for (const [start, size] of table.column("boot_range.size")) {
    if (start <= frame && frame < start + size) {
      return table.get("boot_range.hole", start) ? "absent" : "kernel";
    }
  }
  if (table.column("slab.nodes").has(frame)) return "kernel";
  if (hasBit(kernel, "lent_row.bits", number)) return "lent";
  if (heapPageAt(kernel, geometry.linearBase + frame)) return "heap";
  const mapper = mapperOf(kernel, frame);
  if (!mapper) return "taken";
  return mapper.level > 1 && !mapper.huge ? "table" : "data";
}

const USE_FIELDS: Field[] = [
  "frame_row.bits",
  "frame_child.word",
  "lent_row.bits",
  "free_block.size",
  "slab.nodes",
  "heap_page.start",
  "heap_page.chunk_size",
  "pte.value",
];

export function childUses(kernel: Kernel, child: number): FrameUse[] {
  const length = kernel.geometry.childFrames;
  const uses = kernel.table.derive("child uses", USE_FIELDS, () => new Map<number, FrameUse[]>());
  const known =
    uses.get(child) ?? Array.from({ length }, (_, i) => frameUse(kernel, child * length + i));
  uses.set(child, known);
  return known;
}

/** The lowest frame that is free, from a frame on. */
export function firstFreeFrame(kernel: Kernel, from = 0): number {
  const { frameCount, childFrames, isBaseline } = kernel.geometry;
  if (isBaseline) return freeList(kernel).blocks.find(({ first }) => first >= from)?.first ?? from;
  for (let number = from; number < frameCount; number++) {
    if (number % childFrames === 0 && readChild(kernel, number / childFrames).free === 0) {
      number += childFrames - 1;
    } else if (!isUsed(kernel, number)) {
      return number;
    }
  }
  return from;
}
