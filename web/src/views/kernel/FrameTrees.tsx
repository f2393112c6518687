import type { FrameTree } from "../../kernel/frames";
import { Grid } from "../../layout/grid";
import type { Scene } from "../../store/scene";
import { formatCount } from "../../text/format";
import { type Box, Brush, Canvas, centreOf, grow } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";
import { selectFrame } from "./FrameBits";

const MARGIN = 2;
const MOST_IN_ONE_ROW = 32;

/** One row while the trees are few, and otherwise cells that are about square. */
function gridIn(size: Size, count: number): Grid {
  const square = Math.ceil(Math.sqrt((count * size.width) / size.height));
  const columns = count <= MOST_IN_ONE_ROW ? Math.max(count, 8) : square;
  return new Grid(grow({ x: 0, y: 0, ...size }, -MARGIN), count, columns);
}

/** A tree fills from the bottom as its frames are used. */
function paintTree(brush: Brush, box: Box, tree: FrameTree, treeFrames: number): void {
  const core = tree.reservation?.core;
  const radius = box.width > 10 ? 3 : 0;
  const used = 1 - tree.free / treeFrames;
  const height = used > 0 ? Math.max(Math.min(2, box.height), used * box.height) : 0;
  brush.fill(box, tree.reserved && core === undefined ? "mark-soft" : "vacant", radius);
  if (core !== undefined) brush.fill(box, Brush.core(core), radius, box.width > 10 ? 0.25 : 1);
  if (height)
    brush.fill(
      { ...box, y: box.y + box.height - height, height },
      "use-kernel",
      Math.min(radius, height / 2),
    );
  if (core === undefined || box.width <= 10) return;
  const badge = { ...box, height: Math.min(15, box.height) };
  brush.fill(badge, Brush.core(core), radius);
  brush.text(String(core), centreOf(badge), "on-core", Math.min(11, box.width - 4));
}

export function FrameTrees({
  scene,
  trees,
  shown,
}: {
  scene: Scene;
  trees: FrameTree[];
  shown: number;
}) {
  const { treeFrames } = scene.kernel.geometry;
  const marked = [...scene.marks.of("frame_tree")].map(Number);

  function paint(brush: Brush, size: Size): void {
    const grid = gridIn(size, trees.length);
    const boxOf = (index: number) => grow(grid.cell(index), grid.cellWidth > 12 ? -1.5 : -0.3);
    for (const [index, tree] of trees.entries()) paintTree(brush, boxOf(index), tree, treeFrames);
    for (const index of [shown, ...marked]) {
      brush.outline(grow(boxOf(index), 1.5), marked.includes(index) ? "mark" : "ink", 4, 1.5);
    }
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
      onPick={(point, size) => selectFrame(gridIn(size, trees.length).indexAt(point) * treeFrames)}
      describe={(point, size) => describe(gridIn(size, trees.length).indexAt(point))}
    />
  );
}
