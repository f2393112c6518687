// Reads the B+tree's nodes from the bytes of vmcache's frames, as btree_node.h lays them out.

import type { Kernel } from "../kernel";
import { leafReader } from "./leaves";
import { pageAddress, residentSlots, vmcacheRange } from "./vmcache";

const HEADER_WORDS = 4;
const LEAF_CAPACITY = 31;
const INNER_CAPACITY = 254;

export const ROOT_PAGE = 0;

export interface BTreeNode {
  count: number;
  isLeaf: boolean;
  keyAt(index: number): bigint;
  children(): number[];
}

/** Null for a page that is not resident, since only the disk has its keys. */
export type NodeReader = (page: number) => BTreeNode | null;

export function nodeReader(kernel: Kernel): NodeReader {
  const [range, resident, leafOf] = [
    vmcacheRange(kernel),
    residentSlots(kernel),
    leafReader(kernel),
  ];
  return (page) => {
    const leaf = resident.has(page) && leafOf(pageAddress(range, page));
    if (!leaf) return null;
    const word = (index: number) => kernel.table.get("word.value", leaf.frame + BigInt(8 * index));
    const isLeaf = word(1) <= 1n;
    const count = Math.min(Number(word(0)), isLeaf ? LEAF_CAPACITY : INNER_CAPACITY);
    const childAt = (_: unknown, i: number) => Number(word(HEADER_WORDS + INNER_CAPACITY + i));
    return {
      count,
      isLeaf,
      keyAt: (index) => word(HEADER_WORDS + index),
      children: () => (isLeaf ? [] : Array.from({ length: count }, childAt)),
    };
  };
}

/** The pages from the root down to one. It is the root alone if no resident node leads there. */
export function pathTo(read: NodeReader, target: number): number[] {
  const parents = new Map<number, number | undefined>([[ROOT_PAGE, undefined]]);
  for (const page of parents.keys()) {
    if (parents.has(target)) break;
    for (const child of read(page)?.children() ?? []) {
      if (!parents.has(child)) parents.set(child, page);
    }
  }
  const path = [parents.has(target) ? target : ROOT_PAGE];
  for (let at = parents.get(target); at !== undefined; at = parents.get(at)) path.unshift(at);
  return path;
}
