// Reads the locks: who holds each, and who waits for it.

import { group } from "d3-array";
import { CONSTANTS, nameOf, part, setBits } from "../wire/schema";
import type { Kernel } from "./kernel";

/** The other locks have the keys of the trees that they guard. */
export const TABLES_LOCK = 130;
export const HEAP_LOCK = 131;
export const FRAME_LIST_LOCK = 132;
export const FILES_LOCK = 133;
export const ALLOCATOR_LOCK = 134;
export const REGION_LOCK = 135;
export const TRANSACTIONS_LOCK = 136;

const HANDLE_BASE = BigInt(CONSTANTS.LOCK_HANDLE_BASE ?? 0);

export interface Lock {
  key: number;
  writer: number | null;
  readers: number[];
  /** The holders that keep it between calls. */
  byHand: number[];
  waiters: number[];
}

export const handleOfLock = (key: number): bigint => HANDLE_BASE + BigInt(key);

export function lockOfHandle(handle: bigint): number | null {
  const key = handle - HANDLE_BASE;
  return key >= 0n && key <= FRAME_LIST_LOCK ? Number(key) : null;
}

export function writerOf(state: bigint): number | null {
  const plusOne = part("lock.state", "writer_plus_one", state);
  return plusOne === 0 ? null : plusOne - 1;
}

export function holdersOf({ writer, readers }: Lock): number[] {
  return writer === null ? readers : [writer];
}

function waitersByLock({ table }: Kernel): Map<number, number[]> {
  return table.derive("waiters", ["core.waits_for", "core.wait_key"], () => {
    const cores = [...table.column("core.waits_for")]
      .filter(([, what]) => nameOf("core.waits_for", what) === "lock")
      .map(([core]) => Number(core))
      .sort((a, b) => a - b);
    return group(cores, (core) => table.number("core.wait_key", core));
  });
}

export function readLock(kernel: Kernel, key: number): Lock {
  const { table } = kernel;
  return {
    key,
    writer: writerOf(table.get("lock.state", key)),
    readers: setBits(table.get("lock.reader_cores", key)),
    byHand: setBits(table.get("lock.by_hand", key)),
    waiters: waitersByLock(kernel).get(key) ?? [],
  };
}

export function locksHeldByHand(kernel: Kernel): Lock[] {
  const keys = [...kernel.table.column("lock.by_hand").keys()].map(Number);
  return keys.sort((a, b) => a - b).map((key) => readLock(kernel, key));
}
