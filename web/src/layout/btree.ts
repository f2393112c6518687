// The B+tree level by level. A level that is too wide shows the neighbours of one path.

import { mean } from "d3-array";
import { ascending } from "../kernel/kernel";
import type { NodeReader } from "../kernel/systems/btree";
import { windowAround } from "./cells";

export interface PlacedNode {
  page: number;
  /** Of its middle. */
  x: number;
  parent: PlacedNode | null;
  /** Where its edge leaves the parent, from 0 to 1. */
  share: number;
}

export interface Level {
  nodes: PlacedNode[];
  /** How many children of the level above are left out on each side. */
  before: number;
  after: number;
}

function childrenOf(read: NodeReader, parent: PlacedNode, seen: Set<number>): PlacedNode[] {
  const pages = read(parent.page)?.children() ?? [];
  return pages
    .map((page, index) => ({ page, x: 0, parent, share: (index + 0.5) / pages.length }))
    .filter(({ page }) => !seen.has(page) && seen.add(page));
}

/** Each node goes above its children, unless that would push it into a neighbour. */
function place({ nodes }: Level, below: PlacedNode[], width: number, pitch: number): void {
  const wanted = nodes.map((node) => mean(below, (each) => (each.parent === node ? each.x : null)));
  const isSpaced = wanted.every(
    (x, i) => x !== undefined && (i === 0 || x - (wanted[i - 1] ?? 0) >= pitch - 0.01),
  );
  for (const [i, node] of nodes.entries()) {
    node.x = (isSpaced && wanted[i]) || ((i + 0.5) * width) / nodes.length;
  }
}

/** The children of one node, and of as many of its neighbours as fit whole. */
function familiesAround(families: PlacedNode[][], index: number, most: number): PlacedNode[] {
  let [first, end] = [index, index + 1];
  const fits = (from: number, to: number) =>
    from >= 0 && to <= families.length && families.slice(from, to).flat().length <= most;
  while (fits(first - 1, end) || fits(first, end + 1)) {
    const isLeftsTurn = index - first < end - index;
    if (fits(first - 1, end) && (isLeftsTurn || !fits(first, end + 1))) first--;
    else end++;
  }
  return families.slice(first, end).flat();
}

interface Shape {
  read: NodeReader;
  /** By depth, the nodes that have no parent to hang from, and the path that must be drawn. */
  tops: number[][];
  path: (number | undefined)[];
}

/** `pitch` is the least room that a node needs. */
export function layOutTree({ read, tops, path }: Shape, width: number, pitch: number): Level[] {
  const most = Math.max(1, Math.floor(width / pitch));
  const seen = new Set(tops.flat());
  const leastKey = (page: number) => read(page)?.keyAt(0) ?? 0n;
  const levels: Level[] = [];
  for (let followed: PlacedNode | undefined; ; ) {
    const depth = levels.length;
    const children = (levels.at(-1)?.nodes ?? []).map((node) => ({
      key: leastKey(node.page),
      family: childrenOf(read, node, seen),
    }));
    const strays = (tops[depth] ?? []).map((page) => ({
      key: leastKey(page),
      family: [{ page, x: 0, parent: null, share: 0 }],
    }));
    const families: PlacedNode[][] = [...children, ...strays]
      .filter(({ family }) => family.length > 0)
      .sort((a, b) => ascending(a.key, b.key))
      .map(({ family }) => family);
    if (families.length === 0 && depth >= tops.length) break;
    const all = families.flat();
    const above = followed;
    const next =
      all.find(({ page }) => page === path[depth]) ??
      all.find(({ parent }) => parent === above) ??
      all[0];
    const index = families.findIndex((family) => next && family.includes(next));
    const near = next ? familiesAround(families, index, most) : [];
    const nodes = near.slice(...windowAround(near.length, near.indexOf(next as PlacedNode), most));
    const before = Math.max(all.indexOf(nodes[0] as PlacedNode), 0);
    levels.push({ nodes, before, after: all.length - before - nodes.length });
    followed = next;
  }
  for (let depth = levels.length - 1; depth >= 0; depth--) {
    place(levels[depth] as Level, levels[depth + 1]?.nodes ?? [], width, pitch);
  }
  return levels;
}
