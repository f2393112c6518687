// The shapes of all red-black trees. A step changes a few links, so only the way from those to
// the root is read again, however large the tree is.

import type { Table } from "../wire/table";

/** A node's place in its tree. */
export interface Branch {
  key: bigint;
  parent: Branch | null;
  left: Branch | null;
  right: Branch | null;
  /** The nodes in this subtree, itself included, and the bytes that they cover. */
  count: number;
  bytes: bigint;
}

export interface Shape {
  root: Branch | null;
  count: number;
  bytes: bigint;
  /** Some link leads to a node that was already reached, or too deep, and was not followed. */
  broken: boolean;
  /** The node's place, if it is in this tree. */
  find(key: bigint): Branch | null;
}

interface KeptBranch extends Branch {
  parent: KeptBranch | null;
  height: number;
  /** Something in this subtree has changed since it was read. */
  stale: boolean;
}

/** Far deeper than a red-black tree can be, and far shallower than the call stack. */
const MAX_DEPTH = 200;
const DAMAGED = Symbol();

function total(table: Table, branch: Branch): void {
  const { key, left, right } = branch;
  branch.count = 1 + (left?.count ?? 0) + (right?.count ?? 0);
  branch.bytes = table.get("node.size", key) + (left?.bytes ?? 0n) + (right?.bytes ?? 0n);
}

function shapeFrom(root: Branch | null, broken: boolean, find: Shape["find"]): Shape {
  return { root, count: root?.count ?? 0, bytes: root?.bytes ?? 0n, broken, find };
}

/** Follows the links downwards, as a search would, and trusts none of them. */
function readDamaged(table: Table, tree: number): Shape {
  const reached = new Map<bigint, Branch>();
  let broken = false;
  function visit(key: bigint, parent: Branch | null, depth: number): Branch | null {
    if (!key) return null;
    if (reached.has(key) || depth > MAX_DEPTH) {
      broken = true;
      return null;
    }
    const branch: Branch = { key, parent, left: null, right: null, count: 1, bytes: 0n };
    reached.set(key, branch);
    branch.left = visit(table.get("node.left", key), branch, depth + 1);
    branch.right = visit(table.get("node.right", key), branch, depth + 1);
    total(table, branch);
    return branch;
  }
  const root = visit(table.get("tree.root", tree), null, 0);
  return shapeFrom(root, broken, (key) => reached.get(key) ?? null);
}

export class Forest {
  private readonly kept = new Map<bigint, KeptBranch>();

  constructor(private readonly table: Table) {
    for (const field of ["node.left", "node.right", "node.size"] as const) {
      table.onChange(field, (key) => this.expire(key));
    }
    table.onChange("node.parent", (_, before) => this.expire(before));
  }

  shape(tree: number): Shape {
    const { table } = this;
    const root = this.read(table.get("tree.root", tree), null, 0);
    if (root !== DAMAGED) return shapeFrom(root, false, (key) => this.findUnder(root, key));
    const fields = ["tree.root", "node.left", "node.right", "node.size"] as const;
    return table.derive(`damaged tree ${tree}`, fields, () => readDamaged(table, tree));
  }

  private expire(key: bigint): void {
    let branch = this.kept.get(key) ?? null;
    for (; branch && !branch.stale; branch = branch.parent) branch.stale = true;
  }

  /** While every child names its parent, no node can be reached twice, so subtrees can be kept. */
  private read(
    key: bigint,
    parent: KeptBranch | null,
    depth: number,
  ): KeptBranch | null | typeof DAMAGED {
    if (!key) return null;
    const { table } = this;
    if (depth > MAX_DEPTH || table.get("node.parent", key) !== (parent?.key ?? 0n)) return DAMAGED;
    const branch = this.kept.get(key) ?? this.add(key);
    branch.parent = parent;
    if (!branch.stale) return depth + branch.height > MAX_DEPTH ? DAMAGED : branch;
    const left = this.read(table.get("node.left", key), branch, depth + 1);
    if (left === DAMAGED) return DAMAGED;
    const right = this.read(table.get("node.right", key), branch, depth + 1);
    if (right === DAMAGED || (left && left === right)) return DAMAGED;
    branch.left = left;
    branch.right = right;
    branch.height = 1 + Math.max(left?.height ?? -1, right?.height ?? -1);
    branch.stale = false;
    total(table, branch);
    return branch;
  }

  private add(key: bigint): KeptBranch {
    const branch = {
      key,
      parent: null,
      left: null,
      right: null,
      count: 1,
      bytes: 0n,
      height: 0,
      stale: true,
    };
    this.kept.set(key, branch);
    return branch;
  }

  private findUnder(root: Branch | null, key: bigint): Branch | null {
    const found = this.kept.get(key) ?? null;
    let branch: Branch | null = found;
    for (let depth = 0; branch && branch !== root && depth <= MAX_DEPTH; depth++) {
      const parent: Branch | null = branch.parent;
      branch = parent?.left === branch || parent?.right === branch ? parent : null;
    }
    return branch && branch === root ? found : null;
  }
}
