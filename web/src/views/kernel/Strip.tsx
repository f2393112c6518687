import { sum } from "d3-array";
import type { Range } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import type { Picture } from "../../kernel/picture";
import { claimedRuns, superblockRange } from "../../kernel/superblocks";
import {
  freeTree,
  type Node,
  nodesAround,
  rankOf,
  shapeOf,
  takenTree,
  vmaTree,
} from "../../kernel/trees";
import { isGap, layoutStrip, PIECE_WIDTH, type Piece, spread } from "../../layout/strip";
import { formatAddress, formatCount, shortAddress } from "../../text/format";
import { pressable } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";
import { StripBlock } from "./StripBlock";
import { useSelect } from "./selecting";

const END_CAP = 46;
const AXIS = 13;
const TREES = [vmaTree, freeTree, takenTree];

/** The baseline's search for a hole moves along the strip, so the strip goes with it. */
function addressInSight({ kernel, marks, place, follows }: Picture): bigint {
  const searching = follows && kernel.geometry.isBaseline && marks.of("address").size === 0;
  const latest = searching ? [...marks.searched].at(-1) : undefined;
  return latest === undefined ? place.address : kernel.table.get("node.start", latest);
}

function ownedBy({ kernel, place }: Picture): Range[] {
  const { isBaseline, superblockBase, linearBase } = kernel.geometry;
  if (isBaseline) return [{ start: superblockBase, end: linearBase }];
  return claimedRuns(kernel)
    .filter((run) => run.owner === place.bucket)
    .map((run) => superblockRange(kernel, run.first, run.count));
}

function piecesFor(scene: Picture, width: number): Piece[] {
  const address = addressInSight(scene);
  const reach = Math.ceil(width / PIECE_WIDTH) + 1;
  const [vmas = [], frees = [], takens = []] = TREES.map((tree) =>
    nodesAround(scene.kernel, tree(scene.place.bucket), address, reach),
  );
  return layoutStrip({ vmas, frees, takens, owned: ownedBy(scene), address, width });
}

function EndCap({
  x,
  height,
  count,
  arrow,
  onPress,
}: {
  x: number;
  height: number;
  count: number;
  arrow: string;
  onPress(): void;
}) {
  if (count === 0) return null;
  return (
    <g className="block cap" {...pressable(`${formatCount(count)} more ranges`, onPress)}>
      <rect x={x} y={2} width={END_CAP - 3} height={height - 3} rx={5} />
      <text className="top" x={x + END_CAP / 2 - 1} y={height / 2 - 6}>
        {arrow}
      </text>
      <text className="bottom" x={x + END_CAP / 2 - 1} y={height / 2 + 7}>
        {count < 100_000 ? formatCount(count) : `${Math.floor(count / 1000)}k`}
      </text>
    </g>
  );
}

export function Strip({ scene, size }: { scene: Picture; size: Size }) {
  const { kernel, place } = scene;
  const select = useSelect();
  const whole = piecesFor(scene, size.width - END_CAP);
  if (whole.length === 0) {
    return (
      <g className="block free">
        <rect x={1} y={2} width={size.width - 2} height={size.height - AXIS - 3} rx={5} />
        <text className="note" x={size.width / 2} y={(size.height - AXIS) / 2}>
          This core owns no addresses until it claims a superblock.
        </text>
      </g>
    );
  }
  const [start, end] = [whole[0]?.start ?? 0n, whole.at(-1)?.end ?? 0n];
  const shapes = TREES.map((tree) => shapeOf(kernel, tree(place.bucket)));
  const before = sum(shapes, (shape) => rankOf(kernel, shape, start - 1n));
  const after = sum(shapes, (shape) => shape.count - rankOf(kernel, shape, end - 1n));
  const margin = before > 0 ? END_CAP : 0;
  const pieces = spread(whole, size.width - margin - (after > 0 ? END_CAP : 0));
  const height = size.height - AXIS;
  const blocks = (pick: (piece: Piece) => Node | undefined) =>
    [...Map.groupBy(pieces.filter(pick), pick)].map(([node, covered]) => (
      <StripBlock key={node?.key} scene={scene} node={node} pieces={covered} height={height} />
    ));
  return (
    <>
      <EndCap
        height={height}
        x={0}
        count={before}
        arrow="←"
        onPress={() => select.address(start - PAGE)}
      />
      <g transform={`translate(${margin},0)`}>
        {blocks((piece) => piece.free)}
        {blocks((piece) => piece.taken)}
        {blocks((piece) => piece.vma)}
        {pieces.map((piece) => (
          <g key={piece.start}>
            {piece.owned && !piece.vma && !piece.free && !piece.taken && (
              <StripBlock scene={scene} node={undefined} pieces={[piece]} height={height} />
            )}
            <text
              className={isGap(piece) ? "gap" : "axis"}
              x={piece.x + (isGap(piece) ? piece.width / 2 : 2)}
              y={isGap(piece) ? height / 2 : height + AXIS / 2 + 1}
            >
              {isGap(piece)
                ? "⋯"
                : piece.width > 120
                  ? formatAddress(piece.start)
                  : shortAddress(piece.start)}
            </text>
          </g>
        ))}
      </g>
      <EndCap
        height={height}
        x={size.width - END_CAP + 3}
        count={after}
        arrow="→"
        onPress={() => select.address(end)}
      />
    </>
  );
}
