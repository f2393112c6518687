import type { FrameTree } from "../../kernel/frames";
import type { Picture } from "../../kernel/picture";
import { Grid } from "../../layout/grid";
import { formatCount } from "../../text/format";
import { type Box, Brush, Canvas, centreOf, grow, type Point } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";
import { useSelect } from "./selecting";

const MARGIN = 2;
const MOST_SHOWN = 20;
const OVERVIEW = 9;

/** The trees around the shown one are drawn large. If there are more, a bar below has them all. */
function arrange(size: Size, count: number, shown: number) {
  const some = count > MOST_SHOWN;
  const first = some ? Math.min(shown - (shown % MOST_SHOWN), count - MOST_SHOWN) : 0;
  const length = Math.min(count, MOST_SHOWN);
  const inner = grow({ x: 0, y: 0, ...size }, -MARGIN);
  const large = { ...inner, height: inner.height - (some ? OVERVIEW : 0) };
  const bar = { ...inner, y: large.y + large.height + 2, height: OVERVIEW - 2 };
  const row = new Grid(large, length, Math.max(length, 8));
  const all = some ? new Grid(bar, count, count) : null;
  const indexAt = (point: Point) =>
    all && point.y >= bar.y ? all.indexAt(point) : first + row.indexAt(point);
  return { first, length, row, all, bar, indexAt };
}

/** A tree fills from the bottom as its frames are used. */
function paintTree(brush: Brush, box: Box, tree: FrameTree, treeFrames: number): void {
  const core = tree.reservation?.core;
  const used = 1 - tree.free / treeFrames;
  const height = used > 0 ? Math.max(2, used * box.height) : 0;
  brush.fill(box, tree.reserved && core === undefined ? "mark-soft" : "vacant", 3);
  if (core !== undefined) brush.fill(box, Brush.core(core), 3, 0.25);
  if (height)
    brush.fill(
      { ...box, y: box.y + box.height - height, height },
      "use-kernel",
      Math.min(3, height / 2),
    );
  if (core === undefined) return;
  const badge = { ...box, height: Math.min(14, box.height / 2) };
  brush.fill(badge, Brush.core(core), 3);
  brush.text(String(core), centreOf(badge), "on-core", core > 9 ? 9 : 10);
}

function paintOverview(brush: Brush, all: Grid, trees: FrameTree[], treeFrames: number): void {
  for (const [index, { free, reservation }] of trees.entries()) {
    const cell = all.cell(index);
    if (reservation)
      brush.fill({ ...cell, width: Math.max(cell.width, 2) }, Brush.core(reservation.core));
    else if (free < treeFrames) brush.fill(cell, "use-kernel", 0, 1 - (0.7 * free) / treeFrames);
  }
}

export function FrameTrees({
  scene,
  trees,
  shown,
}: {
  scene: Picture;
  trees: FrameTree[];
  shown: number;
}) {
  const { treeFrames } = scene.kernel.geometry;
  const select = useSelect();
  const marked = [...scene.marks.of("frame_tree")].map(Number);

  function paint(brush: Brush, size: Size): void {
    const { first, length, row, all, bar } = arrange(size, trees.length, shown);
    for (const [offset, tree] of trees.slice(first, first + length).entries()) {
      paintTree(brush, grow(row.cell(offset), -1.5), tree, treeFrames);
    }
    for (const index of [shown, ...marked].filter(
      (each) => each >= first && each < first + length,
    )) {
      brush.outline(row.cell(index - first), marked.includes(index) ? "mark" : "ink", 4, 1.5);
    }
    if (!all) return;
    brush.fill(bar, "vacant");
    paintOverview(brush, all, trees, treeFrames);
    brush.outline(grow({ ...all.cell(first), width: length * all.cellWidth }, 1), "ink", 1);
  }

  function describe(index: number): string {
    const { free = 0, reservation } = trees[index] ?? {};
    const holder = reservation ? `, reserved by core ${reservation.core}` : "";
    return `Tree ${index}: ${formatCount(free)} frames free${holder}`;
  }

  const reserved = trees.flatMap((tree, index) => (tree.reservation ? [describe(index)] : []));
  return (
    <Canvas
      className="frame-trees"
      label={`${trees.length} trees. ${reserved.join("; ") || "None is reserved"}`}
      paint={paint}
      dependsOn={[trees, shown, marked.join()]}
      onPick={(point, size) =>
        select.frame(arrange(size, trees.length, shown).indexAt(point) * treeFrames)
      }
      describe={(point, size) => describe(arrange(size, trees.length, shown).indexAt(point))}
    />
  );
}
