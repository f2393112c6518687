// Reads the buddy allocator's blocks, which are the leaves of a tree of halves.

import type { Field } from "../../wire/schema";
import type { Kernel, Range } from "../kernel";
import { PAGE } from "../paging";
import { type Block, covering, heapRegion, heldIn, listFrom, sizeOf } from "./blocks";

const FIELDS: Field[] = ["buddy_free.size", "buddy_record.pages", "heap_row.starts"];

export const orderOf = (size: bigint): number => (size / PAGE).toString(2).length - 1;
export const sizeOfOrder = (order: number): bigint => PAGE << BigInt(order);

/** The largest blocks that are aligned to their size and fill a range. */
export function alignedPieces({ start, end }: Range): Range[] {
  const pieces: Range[] = [];
  for (let at = start; end - at >= PAGE; ) {
    const fitting = sizeOfOrder(orderOf(end - at));
    const size = at !== 0n && (at & -at) < fitting ? at & -at : fitting;
    pieces.push({ start: at, end: at + size });
    at += size;
  }
  return pieces;
}

/** What is in no list and has no record is the bitmap, or in a running call's hands. */
export function buddyBlocks(kernel: Kernel): Block[] {
  const { table } = kernel;
  return table.derive("buddy blocks", FIELDS, () => {
    const region = heapRegion(kernel);
    const bitmapBytes = ((sizeOf(region) / PAGE + 63n) / 64n) * 8n;
    const bitmap = { start: region.start, end: (region.start + bitmapBytes + PAGE - 1n) & -PAGE };
    const free = [...table.column("buddy_free.size")].map(
      ([start, size]): Block => ({ kind: "free", start, end: start + size }),
    );
    const recorded = [...table.column("buddy_record.pages")].map(([record, pages]): Block => {
      const start = table.get("buddy_record.base", record);
      const range = { start, end: start + pages * PAGE };
      return { ...range, kind: heldIn(kernel, range) ? "used" : "busy" };
    });
    const known = [{ ...bitmap, kind: "records" as const }, ...free, ...recorded].filter(
      ({ start, end }) => start >= region.start && end <= region.end && start % PAGE === 0n,
    );
    return covering(region, known, "busy").flatMap((block) =>
      alignedPieces(block).map((piece) => ({ ...block, ...piece })),
    );
  });
}

export function buddyList(kernel: Kernel, order: number): bigint[] {
  return listFrom(kernel, kernel.table.get("buddy_list.first", order), "buddy_free.next");
}
