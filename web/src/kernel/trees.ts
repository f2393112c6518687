// Reads the nodes of the buckets' red-black trees.

import { type Field, nameOf, part } from "../wire/schema";
import type { Branch, Shape } from "./forest";
import { contains, type Kernel, type Range } from "./kernel";
import { bucketOf } from "./superblocks";

const FIRST_TAKEN_TREE = 256;

export const vmaTree = (bucket: number): number => 2 * bucket;
export const freeTree = (bucket: number): number => 2 * bucket + 1;
export const takenTree = (bucket: number): number => FIRST_TAKEN_TREE + bucket;

export function bucketOfTree(tree: number): number {
  return tree >= FIRST_TAKEN_TREE ? tree - FIRST_TAKEN_TREE : tree >> 1;
}

export function kindOfTree(tree: number): "vma" | "free" | "taken" {
  if (tree >= FIRST_TAKEN_TREE) return "taken";
  return tree % 2 === 0 ? "vma" : "free";
}

export interface Node extends Range {
  key: bigint;
  kind: string;
  prot: number;
  flags: bigint;
  red: boolean;
}

export function nodeFrom(key: bigint, read: (field: Field, key: bigint) => bigint): Node {
  const start = read("node.start", key);
  return {
    key,
    start,
    end: start + read("node.size", key),
    kind: nameOf("node.kind", read("node.kind", key)),
    prot: Number(read("node.prot", key)),
    flags: read("node.flags", key),
    red: nameOf("node.colour", read("node.colour", key)) === "red",
  };
}

export function readNode({ table }: Kernel, key: bigint): Node {
  return nodeFrom(key, (field) => table.get(field, key));
}

export function wantsHugePages({ flags }: Node): boolean {
  return ["hugetlb", "prefers_huge"].some((flag) => part("node.flags", flag, flags));
}

export function isFileMapping({ flags }: Node): boolean {
  return part("node.flags", "file", flags) === 1;
}

export function isHeapBlock({ flags }: Node): boolean {
  return ["heap_block", "heap_rest"].some((flag) => part("node.flags", flag, flags));
}

export function shapeOf({ forest }: Kernel, tree: number): Shape {
  return forest.shape(tree);
}

/** How many of the tree's nodes start at or below the address. */
export function rankOf({ table }: Kernel, shape: Shape, address: bigint): number {
  let rank = 0;
  for (let branch = shape.root; branch; ) {
    const isBelow = table.get("node.start", branch.key) <= address;
    if (isBelow) rank += 1 + (branch.left?.count ?? 0);
    branch = isBelow ? branch.right : branch.left;
  }
  return rank;
}

/** The nodes from one rank up to another, in order. */
export function branchesIn(shape: Shape, from: number, to: number): Branch[] {
  const found: Branch[] = [];
  function visit(branch: Branch | null, below: number): void {
    if (!branch || below >= to || below + branch.count <= from) return;
    const rank = below + (branch.left?.count ?? 0);
    visit(branch.left, below);
    if (from <= rank && rank < to) found.push(branch);
    visit(branch.right, rank + 1);
  }
  visit(shape.root, 0);
  return found;
}

/** Up to `reach` nodes on either side of the address, in order. */
export function nodesAround(kernel: Kernel, tree: number, address: bigint, reach: number): Node[] {
  const shape = shapeOf(kernel, tree);
  const rank = rankOf(kernel, shape, address);
  return branchesIn(shape, rank - reach, rank + reach).map(({ key }) => readNode(kernel, key));
}

export function nodeAt(kernel: Kernel, tree: number, address: bigint): Node | null {
  return nodesAround(kernel, tree, address, 1).find((node) => contains(node, address)) ?? null;
}

export function vmaAt(kernel: Kernel, address: bigint): Node | null {
  const bucket = bucketOf(kernel, address);
  return bucket === null ? null : nodeAt(kernel, vmaTree(bucket), address);
}

export function takenAt(kernel: Kernel, address: bigint): Node | null {
  const bucket = bucketOf(kernel, address);
  return bucket === null ? null : nodeAt(kernel, takenTree(bucket), address);
}

/** The VMAs that are in no tree, at most `limit` of them. */
export function looseVmas(kernel: Kernel, limit: number): Node[] {
  const nodes: Node[] = [];
  for (const key of kernel.loose) {
    if (nodes.length === limit) break;
    nodes.push(readNode(kernel, key));
  }
  return nodes.sort((a, b) => Number(a.key - b.key));
}
