import { sum } from "d3-array";
import { contains } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import { claimedRuns, superblockRange } from "../../kernel/superblocks";
import { freeTree, type Node, nodesAround, rankOf, shapeOf, vmaTree } from "../../kernel/trees";
import { isGap, layoutStrip, PIECE_WIDTH, type Piece, spread } from "../../layout/strip";
import type { Scene } from "../../store/scene";
import { selectAddress } from "../../store/store";
import {
  clip,
  formatAddress,
  formatCount,
  formatProt,
  formatSize,
  shortAddress,
} from "../../text/format";
import { classes, pressable } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";

const END_CAP = 46;
const AXIS = 13;
const LETTER = 6.2;
/** Anything larger is drawn with a fold mark. */
const LONG = 1n << 24n;

function piecesFor({ kernel, place }: Scene, width: number): Piece[] {
  const reach = Math.ceil(width / PIECE_WIDTH) + 1;
  const [vmas = [], frees = []] = [vmaTree, freeTree].map((tree) =>
    nodesAround(kernel, tree(place.bucket), place.address, reach),
  );
  const owned = claimedRuns(kernel)
    .filter((run) => run.owner === place.bucket)
    .map((run) => superblockRange(kernel, run.first, run.count));
  return layoutStrip({ vmas, frees, owned, address: place.address, width });
}

interface BlockProps {
  scene: Scene;
  node: Node | undefined;
  /** The pieces that it covers. Its label goes on the widest that nothing else covers. */
  pieces: Piece[];
  height: number;
}

function Block({ scene, node, pieces, height }: BlockProps) {
  const [first, last] = [pieces[0] as Piece, pieces.at(-1) as Piece];
  const { start, end } = node ?? first;
  const kind = node?.kind ?? "taken";
  const inset = kind === "vma" && pieces.some((piece) => piece.free) ? 3 : 0;
  const box = {
    x: first.x + 1 + inset,
    y: 2 + inset,
    width: last.x + last.width - first.x - 2 - 2 * inset,
    height: height - 3 - 2 * inset,
  };
  const stage =
    kind === "free"
      ? pieces.filter((piece) => !piece.vma).sort((a, b) => b.width - a.width)[0]
      : box;
  const name = kind === "vma" ? (scene.label(start) ?? "VMA") : kind;
  const size = formatSize(end - start);
  const facts = node?.kind === "vma" ? `${size} ${formatProt(node.prot)}` : size;
  const room = Math.floor(((stage?.width ?? 0) - 6) / LETTER);
  const description = `${name}, ${facts} at ${formatAddress(start)}`;
  return (
    <g
      className={classes(
        "block",
        kind,
        node && scene.marks.has("node", node.key) && "changed",
        kind === "vma" && contains({ start, end }, scene.place.address) && "selected",
      )}
      {...pressable(description, () => selectAddress(start))}
    >
      <title>{description}</title>
      <rect {...box} rx={5} />
      {stage && (
        <>
          <text className="top" x={stage.x + stage.width / 2} y={height / 2 - 6}>
            {clip(name, room)}
          </text>
          <text className="bottom" x={stage.x + stage.width / 2} y={height / 2 + 7}>
            {facts.length <= room ? facts : clip(size, room)}
          </text>
          {end - start >= LONG && stage.width > 96 && (
            <path
              className="fold"
              d={`M${stage.x + stage.width - 18},${height / 2 - 8}l-4,5l4,6l-4,5m9,-16l-4,5l4,6l-4,5`}
            />
          )}
        </>
      )}
    </g>
  );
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
    <g
      className="block cap"
      {...pressable(`${formatCount(count)} more VMAs and free ranges`, onPress)}
    >
      <rect x={x} y={2} width={END_CAP - 3} height={height - 3} rx={5} />
      <text className="top" x={x + END_CAP / 2 - 1} y={height / 2 - 6}>
        {arrow}
      </text>
      <text className="bottom" x={x + END_CAP / 2 - 1} y={height / 2 + 7}>
        {formatCount(count)}
      </text>
    </g>
  );
}

export function Strip({ scene, size }: { scene: Scene; size: Size }) {
  const { kernel, place } = scene;
  const whole = piecesFor(scene, size.width - END_CAP);
  if (whole.length === 0) {
    return (
      <g className="block free">
        <rect x={1} y={2} width={size.width - 2} height={size.height - AXIS - 3} rx={5} />
        <text className="note" x={size.width / 2} y={(size.height - AXIS) / 2}>
          This core owns no addresses yet. Its first mmap claims a superblock.
        </text>
      </g>
    );
  }
  const [start, end] = [whole[0]?.start ?? 0n, whole.at(-1)?.end ?? 0n];
  const shapes = [vmaTree, freeTree].map((tree) => shapeOf(kernel, tree(place.bucket)));
  const before = sum(shapes, (shape) => rankOf(kernel, shape, start - 1n));
  const after = sum(shapes, (shape) => shape.inOrder.length - rankOf(kernel, shape, end - 1n));
  const margin = before > 0 ? END_CAP : 0;
  const pieces = spread(whole, size.width - margin - (after > 0 ? END_CAP : 0));
  const height = size.height - AXIS;
  const blocks = (pick: (piece: Piece) => Node | undefined) =>
    [...Map.groupBy(pieces.filter(pick), pick)].map(([node, covered]) => (
      <Block key={node?.key} scene={scene} node={node} pieces={covered} height={height} />
    ));
  return (
    <>
      <EndCap
        height={height}
        x={0}
        count={before}
        arrow="←"
        onPress={() => selectAddress(start - PAGE)}
      />
      <g transform={`translate(${margin},0)`}>
        {blocks((piece) => piece.free)}
        {blocks((piece) => piece.vma)}
        {pieces.map((piece) => (
          <g key={piece.start}>
            {piece.owned && !piece.vma && !piece.free && (
              <Block scene={scene} node={undefined} pieces={[piece]} height={height} />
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
        onPress={() => selectAddress(end)}
      />
    </>
  );
}
