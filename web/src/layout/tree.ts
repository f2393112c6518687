// Lays out as much of a binary tree as fits, in its true shape. The rest folds into counts.

import type { Branch } from "../kernel/forest";

export interface TreeRoom {
  width: number;
  levels: number;
  nodeWidth: number;
  foldWidth: number;
  gap: number;
}

export interface Placed {
  branch: Branch;
  /** The centre, from the left edge of the room. */
  x: number;
  depth: number;
  /** It stands for its whole subtree. */
  folded: boolean;
  parent: Placed | null;
}

export interface TreeLayout {
  placed: Placed[];
  /** The ancestors that had no room above the drawing, from the root down. */
  above: Branch[];
}

/** A subtree's outline: for each level, its two edges relative to the subtree's root. */
interface Outline {
  edges: [number, number][];
  /** How far each child lies to the side. */
  spread: number;
  left: Outline | null;
  right: Outline | null;
}

function outlineOf(branch: Branch, open: ReadonlySet<Branch>, room: TreeRoom): Outline {
  const isOpen = open.has(branch);
  const half = (isOpen || branch.count === 1 ? room.nodeWidth : room.foldWidth) / 2;
  const left = isOpen && branch.left ? outlineOf(branch.left, open, room) : null;
  const right = isOpen && branch.right ? outlineOf(branch.right, open, room) : null;
  const [lefts, rights] = [left?.edges ?? [], right?.edges ?? []];
  // An only child still leans to its side, since left and right mean something.
  let spread = (room.nodeWidth + room.gap) / 4;
  for (const [level, [, reach]] of lefts.entries()) {
    const facing = rights[level];
    if (facing) spread = Math.max(spread, (reach - facing[0] + room.gap) / 2);
  }
  const edges: [number, number][] = [[-half, half]];
  for (let level = 0; level < Math.max(lefts.length, rights.length); level++) {
    const [a, b] = [lefts[level], rights[level]];
    edges.push([
      a ? a[0] - spread : (b?.[0] ?? 0) + spread,
      b ? b[1] + spread : (a?.[1] ?? 0) - spread,
    ]);
  }
  return { edges, spread, left, right };
}

function extentOf({ edges }: Outline): [number, number] {
  return [Math.min(...edges.map(([low]) => low)), Math.max(...edges.map(([, high]) => high))];
}

function fits(top: Branch, open: ReadonlySet<Branch>, room: TreeRoom): boolean {
  const outline = outlineOf(top, open, room);
  const [low, high] = extentOf(outline);
  return high - low <= room.width && outline.edges.length <= room.levels;
}

/** Opens the way to the target, then whatever else fits, level by level. */
function openWhatFits(way: Branch[], top: Branch, room: TreeRoom): Set<Branch> {
  const open = new Set(way);
  const queue = way.toReversed().flatMap((branch) => [branch.left, branch.right]);
  for (const branch of queue) {
    if (!branch || open.has(branch)) continue;
    open.add(branch);
    if (branch.count === 1) continue;
    if (fits(top, open, room)) queue.push(branch.left, branch.right);
    else open.delete(branch);
  }
  return open;
}

/** `target` is always drawn as a node, however deep it lies. */
export function layoutTree(root: Branch, target: Branch | null, room: TreeRoom): TreeLayout {
  const way: Branch[] = [];
  for (let branch: Branch | null = target ?? root; branch; branch = branch.parent) {
    way.unshift(branch);
  }
  const above: Branch[] = [];
  let top = root;
  while (way[1] && !fits(top, new Set(way), room)) {
    above.push(top);
    way.shift();
    top = way[0] ?? top;
  }
  const open = openWhatFits(way, top, room);
  const outline = outlineOf(top, open, room);
  const [low, high] = extentOf(outline);
  // A small tree spreads out a little, rather than huddling in the middle.
  const spare = (room.width - room.nodeWidth) / Math.max(high - low - room.nodeWidth, 1);
  const stretch = Math.max(1, Math.min(spare * 0.9, 1.5));

  const placed: Placed[] = [];
  function place(branch: Branch, shape: Outline, x: number, parent: Placed | null): void {
    const depth = parent ? parent.depth + 1 : 0;
    const folded = !open.has(branch) && branch.count > 1;
    const here = { branch, x: room.width / 2 + x * stretch, depth, folded, parent };
    placed.push(here);
    if (branch.left && shape.left) place(branch.left, shape.left, x - shape.spread, here);
    if (branch.right && shape.right) place(branch.right, shape.right, x + shape.spread, here);
  }
  place(top, outline, -(low + high) / 2, null);
  return { placed, above };
}
