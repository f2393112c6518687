// Reads the B+tree's nodes from the bytes of vmcache's frames, as btree_node.h lays them out.

import type { Field } from "../../wire/schema";
import type { Kernel } from "../kernel";
import { leafReader } from "./leaves";
import { pageAddress, readPage, residentSlots, vmcacheRange } from "./vmcache";

const HEADER_WORDS = 4;
const LEAF_CAPACITY = 31;
const INNER_CAPACITY = 254;

export const ROOT_PAGE = 0;

export interface BTreeNode {
  count: number;
  /** 1 for a leaf. */
  height: number;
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
      height: Number(word(1)),
      keyAt: (index) => word(HEADER_WORDS + index),
      children: () => (isLeaf ? [] : Array.from({ length: count }, childAt)),
    };
  };
}

function unlinkedPages(kernel: Kernel, read: NodeReader): number[] {
  const { table } = kernel;
  const fields: Field[] = ["word.value", "pte.value", "vmcache_slot.page_plus_one", "btree.pages"];
  return table.derive("unlinked nodes", fields, () => {
    const pages = table.number("btree.pages");
    const resident = [...residentSlots(kernel).keys()].filter((page) => page < pages);
    const linked = new Set(resident.flatMap((page) => read(page)?.children() ?? []));
    return resident.filter((page) => page !== ROOT_PAGE && !linked.has(page));
  });
}

/** By depth: the root, and each resident node whose parent is not resident. */
export function topsOf(kernel: Kernel, read: NodeReader): number[][] {
  const height = kernel.table.number("btree.height");
  const tops = Array.from({ length: height || 1 }, (_, depth) => (depth ? [] : [ROOT_PAGE]));
  for (const page of unlinkedPages(kernel, read)) {
    const depth = height - (read(page)?.height ?? 0);
    // A new page is Locked and clean until a split writes it, and has an old frame's bytes.
    const { state, dirty } = readPage(kernel, page);
    if (depth > 0 && (state !== "Locked" || dirty)) tops[depth]?.push(page);
  }
  return tops;
}

/** By depth, the pages that lead down to one. It has holes where no resident node does. */
export function pathTo(read: NodeReader, tops: number[][], target: number): (number | undefined)[] {
  const paths = new Map<number, { depth: number; parent?: number }>(
    tops.flatMap((pages, depth) => pages.map((page) => [page, { depth }] as const)),
  );
  for (const [page, { depth }] of paths) {
    if (paths.has(target)) break;
    for (const child of read(page)?.children() ?? []) {
      if (!paths.has(child)) paths.set(child, { depth: depth + 1, parent: page });
    }
  }
  const path: (number | undefined)[] = [];
  for (let page: number | undefined = target; page !== undefined; page = paths.get(page)?.parent) {
    const depth = paths.get(page)?.depth;
    if (depth !== undefined) path[depth] = page;
  }
  return path;
}
