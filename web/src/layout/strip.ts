// A bucket's addresses as a strip. Widths grow with the logarithm of size, so that a page
// stays visible beside a gigabyte.

import { sum } from "d3-array";
import { ascending, contains, type Range } from "../kernel/kernel";
import type { Node } from "../kernel/trees";

/** Addresses between two neighbouring boundaries. */
export interface Piece extends Range {
  vma: Node | undefined;
  /** For a moment during an unmap, addresses are both mapped and free. */
  free: Node | undefined;
  taken: Node | undefined;
  /** The bucket owns them. If no tree has them, a running call does, or in the baseline nobody. */
  owned: boolean;
  x: number;
  width: number;
}

export interface StripInput {
  /** Each list must reach further from the address than the strip has room for. */
  vmas: Node[];
  frees: Node[];
  takens: Node[];
  owned: Range[];
  /** The address to keep in sight. */
  address: bigint;
  width: number;
}

export const PIECE_WIDTH = 72;
const GAP_WIDTH = 16;

export function isGap(piece: Piece): boolean {
  return !piece.vma && !piece.free && !piece.taken && !piece.owned;
}

function weight(piece: Piece): number {
  return isGap(piece) ? 0 : 1 + Math.log2(Number(piece.end - piece.start) / 4096 + 1) / 16;
}

export function layoutStrip(input: StripInput): Piece[] {
  const { vmas, frees, takens, owned, address, width } = input;
  const edges = [...vmas, ...frees, ...takens, ...owned].flatMap(({ start, end }) => [start, end]);
  const boundaries = [...new Set(edges)].sort(ascending);
  const all = boundaries.slice(1).map((end, index): Piece => {
    const start = boundaries[index] ?? end;
    const covers = (range: Range) => contains(range, start);
    const [vma, free, taken] = [vmas, frees, takens].map((nodes) => nodes.find(covers));
    return { start, end, vma, free, taken, owned: owned.some(covers), x: 0, width: 0 };
  });

  const room = Math.max(1, Math.floor(width / PIECE_WIDTH));
  const centre = all.findLastIndex((piece) => piece.start <= address);
  const first = Math.max(0, Math.min(centre - Math.floor(room / 2), all.length - room));
  return spread(all.slice(first, first + room), width);
}

/** Shares a width among the pieces. */
export function spread(pieces: Piece[], width: number): Piece[] {
  const unit = (width - GAP_WIDTH * pieces.filter(isGap).length) / (sum(pieces, weight) || 1);
  let x = 0;
  for (const piece of pieces) {
    piece.x = x;
    piece.width = isGap(piece) ? GAP_WIDTH : weight(piece) * unit;
    x += piece.width;
  }
  return pieces;
}
