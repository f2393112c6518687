// Reads the buckets' red-black trees and their locks.

import { bisector } from "d3-array";
import { type Field, nameOf, part, setBits } from "../wire/schema";
import { contains, type Kernel, type Range } from "./kernel";
import { pageOf } from "./paging";
import { bucketOf } from "./superblocks";

export const vmaTree = (bucket: number): number => 2 * bucket;
export const freeTree = (bucket: number): number => 2 * bucket + 1;
export const bucketOfTree = (tree: number): number => tree >> 1;
export const holdsVmas = (tree: number): boolean => tree % 2 === 0;

export interface Node extends Range {
  key: bigint;
  kind: string;
  prot: number;
  red: boolean;
}

/** A node's place in its tree. */
export interface Branch {
  key: bigint;
  parent: Branch | null;
  left: Branch | null;
  right: Branch | null;
  /** The nodes in this subtree, itself included. */
  count: number;
}

export interface Shape {
  root: Branch | null;
  inOrder: Branch[];
  byKey: Map<bigint, Branch>;
  /** Some link leads to a node that was already reached, or too deep, and was not followed. */
  broken: boolean;
}

/** Far deeper than a red-black tree can be, and far shallower than the call stack. */
const MAX_DEPTH = 200;
const LINKS: Field[] = ["tree.root", "node.left", "node.right"];

export function nodeFrom(key: bigint, read: (field: Field, key: bigint) => bigint): Node {
  const start = read("node.start", key);
  return {
    key,
    start,
    end: start + read("node.size", key),
    kind: nameOf("node.kind", read("node.kind", key)),
    prot: Number(read("node.prot", key)),
    red: nameOf("node.colour", read("node.colour", key)) === "red",
  };
}

export function readNode({ table }: Kernel, key: bigint): Node {
  return nodeFrom(key, (field) => table.get(field, key));
}

export function shapeOf({ table }: Kernel, tree: number): Shape {
  return table.derive(`shape ${tree}`, LINKS, () => {
    const [lefts, rights] = [table.column("node.left"), table.column("node.right")];
    const shape: Shape = { root: null, inOrder: [], byKey: new Map(), broken: false };
    function visit(key: bigint | undefined, parent: Branch | null, depth: number): Branch | null {
      if (!key) return null;
      if (shape.byKey.has(key) || depth > MAX_DEPTH) {
        shape.broken = true;
        return null;
      }
      const branch: Branch = { key, parent, left: null, right: null, count: 1 };
      shape.byKey.set(key, branch);
      branch.left = visit(lefts.get(key), branch, depth + 1);
      shape.inOrder.push(branch);
      branch.right = visit(rights.get(key), branch, depth + 1);
      branch.count += (branch.left?.count ?? 0) + (branch.right?.count ?? 0);
      return branch;
    }
    shape.root = visit(table.get("tree.root", tree), null, 0);
    return shape;
  });
}

/** How many of the tree's nodes start at or below the address. */
export function rankOf({ table }: Kernel, shape: Shape, address: bigint): number {
  // Starts are page-aligned, so they are exact as doubles.
  const byStart = bisector((branch: Branch) => table.number("node.start", branch.key));
  return byStart.right(shape.inOrder, Number(pageOf(address)));
}

/** Up to `reach` nodes on either side of the address, in order. */
export function nodesAround(kernel: Kernel, tree: number, address: bigint, reach: number): Node[] {
  const shape = shapeOf(kernel, tree);
  const rank = rankOf(kernel, shape, address);
  return shape.inOrder
    .slice(Math.max(0, rank - reach), rank + reach)
    .map((branch) => readNode(kernel, branch.key));
}

export function nodeAt(kernel: Kernel, tree: number, address: bigint): Node | null {
  return nodesAround(kernel, tree, address, 1).find((node) => contains(node, address)) ?? null;
}

export function vmaAt(kernel: Kernel, address: bigint): Node | null {
  const bucket = bucketOf(kernel, address);
  return bucket === null ? null : nodeAt(kernel, vmaTree(bucket), address);
}

export function bytesIn(kernel: Kernel, tree: number): bigint {
  const { table } = kernel;
  return table.derive(`bytes ${tree}`, [...LINKS, "node.size"], () =>
    shapeOf(kernel, tree).inOrder.reduce((sum, { key }) => sum + table.get("node.size", key), 0n),
  );
}

export interface Lock {
  writer: number | null;
  readers: number[];
  waiters: number[];
}

export function writerOf(state: bigint): number | null {
  const plusOne = part("lock.state", "writer_plus_one", state);
  return plusOne === 0 ? null : plusOne - 1;
}

export function readLock({ table }: Kernel, key: number): Lock {
  const waiters = [...table.column("core.waits_for")]
    .filter(([, what]) => nameOf("core.waits_for", what) === "lock")
    .map(([core]) => Number(core))
    .filter((core) => table.number("core.wait_key", core) === key);
  return {
    writer: writerOf(table.get("lock.state", key)),
    readers: setBits(table.get("lock.reader_cores", key)),
    waiters,
  };
}
