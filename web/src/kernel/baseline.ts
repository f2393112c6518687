// Reads the frame allocator of the design `global`: pools of single frames over one list.

import { bisector, sum } from "d3-array";
import type { Kernel } from "./kernel";
import { PAGE } from "./paging";

export const SHARED_POOL = 64;
const SHARED_POOL_FACTOR = 8;

export interface PagePool {
  key: number;
  count: number;
  capacity: number;
}

/** A run of frames, by their numbers. */
export interface FreeBlock {
  first: number;
  count: number;
}

export function readPool({ table, geometry }: Kernel, key: number): PagePool {
  const capacity = geometry.poolCapacity * (key === SHARED_POOL ? SHARED_POOL_FACTOR : 1);
  return { key, count: table.number("page_pool.count", key), capacity };
}

export function pooledFrames({ table }: Kernel): number {
  return sum(table.column("page_pool.count").values(), Number);
}

export function freeList({ table }: Kernel): { blocks: FreeBlock[]; frames: number } {
  return table.derive("free list", ["free_block.size"], () => {
    const blocks = [...table.column("free_block.size")]
      .map(([start, size]) => ({ first: Number(start / PAGE), count: Number(size / PAGE) }))
      .sort((a, b) => a.first - b.first);
    return { blocks, frames: sum(blocks, ({ count }) => count) };
  });
}

const byFirst = bisector((block: FreeBlock) => block.first);

export function freeBlockAt(kernel: Kernel, frame: number): FreeBlock | undefined {
  const { blocks } = freeList(kernel);
  const block = blocks[byFirst.right(blocks, frame) - 1];
  return block && frame < block.first + block.count ? block : undefined;
}
