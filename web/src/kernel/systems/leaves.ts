// The last-level entries of many neighbouring pages, with one walk for each table.

import type { Kernel } from "../kernel";
import { ENTRY_BYTES, frameOf, HUGE_PAGE, hasFlag, indexAt, walk } from "../paging";

const ACCESSED = 1n << 5n;
const DIRTY = 1n << 6n;

export interface Leaf {
  key: bigint;
  frame: bigint;
  /** The entries above it allow writes too. */
  writable: boolean;
  accessed: boolean;
  dirty: boolean;
}

/** Null for a page without a frame. */
export type LeafReader = (page: bigint) => Leaf | null;

export function leafReader(kernel: Kernel): LeafReader {
  const { table } = kernel;
  const tables = new Map<bigint, { first: bigint | undefined; writable: boolean }>();
  function tableOf(start: bigint) {
    const [, , above, first] = walk(kernel, start).entries;
    const found = { first: first?.key, writable: hasFlag(above?.value ?? 0n, "writable") };
    tables.set(start, found);
    return found;
  }
  return (page) => {
    const { first, writable } = tables.get(page & -HUGE_PAGE) ?? tableOf(page & -HUGE_PAGE);
    if (first === undefined) return null;
    const key = first + BigInt(indexAt(page, 1)) * ENTRY_BYTES;
    const value = table.get("pte.value", key);
    const frame = frameOf(value);
    if (frame === null) return null;
    const marks = table.get("pte.marks", key);
    return {
      key,
      frame,
      writable: writable && hasFlag(value, "writable"),
      accessed: (marks & ACCESSED) !== 0n,
      dirty: (marks & DIRTY) !== 0n,
    };
  };
}
