import { type ScaleLinear, scaleLinear } from "d3-scale";
import { covers, type Mishap, type reservationsIn } from "../../kernel/claims";
import { RESERVED, type Run } from "../../kernel/superblocks";
import { formatCount } from "../../text/format";
import { type Box, Brush, centreOf, grow, type Point } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";
import type { Span } from "../../widgets/useZoom";

export const FEWEST = 24;
const MARGIN = 3;
const AXIS = 13;

export interface SuperblocksPainting {
  span: Span;
  runs: Run[];
  /** Indices, each with the colour of its outline. */
  outlined: [number, string][];
  reservations: ReturnType<typeof reservationsIn>;
  mishap: Mishap | null;
}

export function scaleFor(span: Span, width: number): ScaleLinear<number, number> {
  return scaleLinear(span, [MARGIN, width - MARGIN]);
}

function paintRun(brush: Brush, box: Box, owner: number | null): void {
  const colour = owner === null ? "vacant" : owner === RESERVED ? "mark-soft" : Brush.core(owner);
  brush.fill(box, colour, 4);
  if (owner === RESERVED) brush.outline(grow(box, -0.5), "mark", 4);
  if (owner === null || box.width < 4 + (owner === RESERVED ? 6 : 7) * String(owner).length) return;
  brush.text(
    String(owner),
    centreOf(box),
    owner === RESERVED ? "ink" : "on-core",
    owner === RESERVED ? 10 : 12,
  );
}

/** A cross where the claim went wrong, or an arrow where a reservation was given back. */
function paintSign(brush: Brush, { x, y }: Point, sign: "cross" | "back", colour: string): void {
  const shape = sign === "cross" ? "m-3,-3l6,6m0,-6l-6,6" : "m4,3q2,-6 -8,-5m3,-3l-3,3l3,3";
  brush.path(`M${x},${y}${shape}`, colour, 1.75);
}

export function paintSuperblocks(brush: Brush, size: Size, painting: SuperblocksPainting): void {
  const { span, runs, outlined, reservations, mishap } = painting;
  const x = scaleFor(span, size.width);
  const [low, high] = [Math.floor(span[0]), Math.ceil(span[1])];
  const cell = x(1) - x(0);
  const gap = cell >= 8 ? 2.5 : 0;
  const boxOf = (first: number, count: number): Box => {
    const [left, right] = [x(Math.max(first, low)), x(Math.min(first + count, high))];
    return {
      x: left + gap / 2,
      y: MARGIN,
      width: Math.max(right - left - gap, 2),
      height: size.height - AXIS - 2 * MARGIN,
    };
  };
  // Superblocks that are too narrow to tell apart are painted a run at a time.
  const paintEach = (first: number, count: number, owner: number | null) => {
    if (first >= high || first + count <= low) return;
    if (!gap) return paintRun(brush, boxOf(first, count), owner);
    for (let i = Math.max(first, low); i < Math.min(first + count, high); i++)
      paintRun(brush, boxOf(i, 1), owner);
  };
  paintEach(low, high - low, null);
  for (const { first, count, owner } of runs) paintEach(first, count, owner);
  for (let index = low; gap && index < high; index++) {
    const box = boxOf(index, 1);
    const owner = runs.find((run) => covers(run, index))?.owner;
    const core =
      owner === RESERVED ? reservations.find((each) => covers(each, index))?.core : undefined;
    if (core !== undefined)
      brush.fill({ ...box, y: box.y + box.height - 4, height: 4 }, Brush.core(core), 2);
    if (owner === undefined && mishap?.returned.some((each) => covers(each, index))) {
      brush.fill(box, "bad-soft", 4);
      paintSign(brush, centreOf(box), "back", "bad");
    }
  }
  for (const [index, colour] of outlined) {
    if (index >= low && index < high) brush.outline(grow(boxOf(index, 1), 1.5), colour, 5, 2);
  }
  if (mishap && mishap.superblock >= low && mishap.superblock < high) {
    const box = grow(boxOf(mishap.superblock, 1), 1.5);
    const corner = { x: box.x + box.width - 4, y: box.y + 4.5 };
    brush.outline(box, "bad", 5, 2.5);
    brush.fill(grow({ ...corner, width: 0, height: 0 }, 6), "bad", 5.9);
    paintSign(brush, corner, "cross", "on-core");
  }
  for (const tick of x.ticks(cell > 24 ? FEWEST : 8).filter(Number.isInteger)) {
    const at = { x: x(tick + 0.5), y: size.height - AXIS / 2 };
    if (at.x < size.width - 12) brush.text(formatCount(tick), at, "muted", 9);
  }
}
