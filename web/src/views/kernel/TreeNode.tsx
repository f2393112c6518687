import { contains } from "../../kernel/kernel";
import { readNode } from "../../kernel/trees";
import type { Placed } from "../../layout/tree";
import type { Scene } from "../../store/scene";
import { selectAddress } from "../../store/store";
import {
  clip,
  formatAddress,
  formatCount,
  formatSize,
  plural,
  shortAddress,
} from "../../text/format";
import { classes, pressable } from "../../widgets/controls";

export const LABELLED = {
  labelled: true,
  showsNil: false,
  nodeWidth: 68,
  nodeHeight: 27,
  foldWidth: 40,
  gap: 6,
  leastPitch: 32,
  mostPitch: 48,
};
export const COMPACT = {
  labelled: false,
  showsNil: false,
  nodeWidth: 9,
  nodeHeight: 9,
  foldWidth: 22,
  gap: 1.5,
  leastPitch: 13,
  mostPitch: 26,
};
/** A small tree has room to show where a child is missing. */
export const ROOMY = { ...LABELLED, showsNil: true, leastPitch: 34 };

export type Metrics = typeof LABELLED;

/** A subtree that has no room, with the number of its nodes. */
function Fold({ count, metrics }: { count: number; metrics: Metrics }) {
  const { foldWidth: width, nodeHeight: height, labelled } = metrics;
  const fits = count < (labelled ? 10_000 : 1000);
  return (
    <>
      <path d={`M0,${-height / 2}L${width / 2},${height / 2 + (labelled ? 0 : 3)}h${-width}z`} />
      <text className={classes("count", !labelled && "tiny")} y={labelled ? 7 : 3}>
        {fits ? formatCount(count) : `${Math.floor(count / 1000)}k`}
      </text>
    </>
  );
}

function Nil({ side, top }: { side: -1 | 1; top: number }) {
  return <path className="nil" d={`M${12 * side},${top}l${4 * side},5m-2,0h4v4h-4z`} />;
}

interface TreeNodeProps {
  scene: Scene;
  placed: Placed;
  y: number;
  metrics: Metrics;
}

export function TreeNode({ scene, placed, y, metrics }: TreeNodeProps) {
  const { branch, folded, x } = placed;
  const { nodeWidth: width, nodeHeight: height, labelled, showsNil } = metrics;
  const { marks, place } = scene;
  const node = readNode(scene.kernel, branch.key);
  const colour = node.red ? "red" : "black";
  const name = node.kind === "vma" ? scene.label(node.start) : null;
  const size = formatSize(node.end - node.start);
  const facts = name ? `${clip(name, 10 - size.length)} ${size}` : size;
  const what = folded ? `${plural(branch.count, "node")} under ` : "";
  const description = `${what}${colour} node ${formatAddress(node.start)}, ${facts}`;
  // Red nodes are round and black ones square, so that colour is not the only signal.
  const rx = node.red ? Math.min(height / 2, 12) : height / 9;
  return (
    <g
      className={classes(
        "node",
        colour,
        folded && "folded",
        marks.searched.has(node.key) && "searched",
        marks.has("node", node.key) && "changed",
        !folded && contains(node, place.address) && "selected",
      )}
      style={{ transform: `translate(${x}px,${y}px)` }}
      {...pressable(description, () => selectAddress(node.start))}
      tabIndex={labelled ? 0 : -1}
    >
      <title>{description}</title>
      {folded ? (
        <Fold count={branch.count} metrics={metrics} />
      ) : (
        <>
          {showsNil && !branch.left && <Nil side={-1} top={height / 2} />}
          {showsNil && !branch.right && <Nil side={1} top={height / 2} />}
          <rect
            className="halo"
            x={-width / 2 - 3}
            y={-height / 2 - 3}
            width={width + 6}
            height={height + 6}
            rx={rx + 3}
          />
          <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={rx} />
          {labelled && (
            <text className="address" y={-5.5}>
              {shortAddress(node.start)}
            </text>
          )}
          {labelled && <text y={6}>{facts}</text>}
        </>
      )}
    </g>
  );
}
