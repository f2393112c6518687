// The B+tree level by level. A level that is too wide shows the neighbours of one path.

import { mean } from "d3-array";
import { type NodeReader, ROOT_PAGE } from "../kernel/systems/btree";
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

/** `pitch` is the least room that a node needs. */
export function layOutTree(read: NodeReader, path: number[], width: number, pitch: number) {
  const most = Math.max(1, Math.floor(width / pitch));
  const seen = new Set([ROOT_PAGE]);
  const levels: Level[] = [];
  let all: PlacedNode[] = [{ page: ROOT_PAGE, x: 0, parent: null, share: 0 }];
  for (let followed = ROOT_PAGE; all.length > 0; ) {
    const onPath = all.findIndex(({ page }) => page === path[levels.length]);
    const underPath = all.findIndex(({ parent }) => parent?.page === followed);
    const around = onPath >= 0 ? onPath : Math.max(underPath, 0);
    followed = all[around]?.page ?? ROOT_PAGE;
    const [first, end] = windowAround(all.length, around, most);
    const nodes = all.slice(first, end);
    levels.push({ nodes, before: first, after: all.length - end });
    all = nodes.flatMap((node) => childrenOf(read, node, seen));
  }
  for (let depth = levels.length - 1; depth >= 0; depth--) {
    place(levels[depth] as Level, levels[depth + 1]?.nodes ?? [], width, pitch);
  }
  return levels;
}
