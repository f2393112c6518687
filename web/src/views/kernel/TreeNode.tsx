import { memo } from "react";
import { contains } from "../../kernel/kernel";
import type { Picture } from "../../kernel/picture";
import { readNode } from "../../kernel/trees";
import type { Placed } from "../../layout/tree";
import {
  clip,
  formatAddress,
  formatCount,
  formatSize,
  plural,
  shortAddress,
} from "../../text/format";
import { classes, pressable } from "../../widgets/controls";
import { useSelect } from "./selecting";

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
  gap: 3,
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

interface FigureProps {
  start: bigint;
  red: boolean;
  facts: string;
  /** The size of its subtree, if it stands for all of it. */
  folds: number | null;
  hasLeft: boolean;
  hasRight: boolean;
  marks: string;
  x: number;
  y: number;
  metrics: Metrics;
}

const Figure = memo(function Figure(props: FigureProps) {
  const { start, red, facts, folds, hasLeft, hasRight, marks, x, y, metrics } = props;
  const { nodeWidth: width, nodeHeight: height, labelled, showsNil } = metrics;
  const select = useSelect();
  const colour = red ? "red" : "black";
  const what = folds ? `${plural(folds, "node")} under ` : "";
  const description = `${what}${colour} node ${formatAddress(start)}, ${facts}`;
  // Red nodes are round and black ones square, so that colour is not the only signal.
  const rx = red ? Math.min(height / 2, 12) : height / 9;
  return (
    <g
      className={classes("node", colour, folds !== null && "folded", marks)}
      style={{ translate: `${x}px ${y}px` }}
      {...pressable(description, () => select.address(start))}
      tabIndex={labelled ? 0 : -1}
    >
      <title>{description}</title>
      {folds ? (
        <Fold count={folds} metrics={metrics} />
      ) : (
        <>
          {showsNil && !hasLeft && <Nil side={-1} top={height / 2} />}
          {showsNil && !hasRight && <Nil side={1} top={height / 2} />}
          {marks && (
            <rect
              className="halo"
              x={-width / 2 - 3}
              y={-height / 2 - 3}
              width={width + 6}
              height={height + 6}
              rx={rx + 3}
            />
          )}
          <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={rx} />
          {labelled && (
            <text className="address" y={-5.5}>
              {shortAddress(start)}
            </text>
          )}
          {labelled && <text y={6}>{facts}</text>}
        </>
      )}
    </g>
  );
});

interface TreeNodeProps {
  scene: Picture;
  placed: Placed;
  y: number;
  metrics: Metrics;
}

/** Reduces a node to plain values, so that it is drawn again only when it looks different. */
export function TreeNode({ scene, placed: { branch, folded, x }, y, metrics }: TreeNodeProps) {
  const { marks, place } = scene;
  const node = readNode(scene.kernel, branch.key);
  const name = scene.nodeName(node);
  const size = formatSize(node.end - node.start);
  return (
    <Figure
      start={node.start}
      red={node.red}
      facts={name ? `${clip(name, 10 - size.length)} ${size}` : size}
      folds={folded ? branch.count : null}
      hasLeft={branch.left !== null}
      hasRight={branch.right !== null}
      marks={classes(
        marks.searched.has(node.key) && "searched",
        marks.has("node", node.key) && "changed",
        !folded && contains(node, place.address) && "selected",
      )}
      {...{ x, y, metrics }}
    />
  );
}
