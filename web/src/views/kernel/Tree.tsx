// One red-black tree in its true shape. Nodes keep their elements, so the style sheet animates
// rotations and recolourings.

import { useRef } from "react";
import type { Branch, Shape } from "../../kernel/forest";
import type { Picture } from "../../kernel/picture";
import { branchesIn, rankOf, readNode } from "../../kernel/trees";
import { layoutTree, type Placed } from "../../layout/tree";
import { plural } from "../../text/format";
import { classes, pressable } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";
import { useSelect } from "./selecting";
import { LABELLED, type Metrics, TreeNode } from "./TreeNode";

const TRAIL_HEIGHT = 16;

/** The node that must be in sight: the one the step works on, or else the nearest to the address. */
function targetOf({ kernel, marks, place, follows }: Picture, shape: Shape): Branch | null {
  const named = follows ? [...marks.of("node"), ...[...marks.searched].reverse()] : [];
  const key = named.find((each) => shape.find(each));
  if (key !== undefined) return shape.find(key);
  const rank = Math.max(0, rankOf(kernel, shape, place.address) - 1);
  return branchesIn(shape, rank, rank + 1)[0] ?? null;
}

/** The ancestors that had no room, as a row of dots from the root down. */
function Trail({ scene, above, hidden }: { scene: Picture; above: Branch[]; hidden: number }) {
  const select = useSelect();
  const pitch = Math.min(9, 120 / above.length);
  const root = readNode(scene.kernel, above[0]?.key ?? 0n);
  const text = `${plural(above.length, "level")} and ${plural(hidden, "node")} above`;
  return (
    <g
      className="trail"
      {...pressable(`${text}. Go to the root`, () => select.address(root.start))}
    >
      {above.map(({ key }, index) => {
        const { red } = readNode(scene.kernel, key);
        const className = classes(
          red ? "red" : "black",
          scene.marks.searched.has(key) && "searched",
        );
        return (
          <rect
            key={key}
            className={className}
            x={2 + index * pitch}
            y={4}
            width={pitch - 2}
            height={7}
            rx={red ? 3.5 : 1}
          />
        );
      })}
      <text x={8 + above.length * pitch} y={8}>
        {text}
      </text>
    </g>
  );
}

export function Tree({
  scene,
  shape,
  size,
  metrics,
}: {
  scene: Picture;
  shape: Shape;
  size: Size;
  metrics: Metrics;
}) {
  const anchor = useRef(0n);
  const { root } = shape;
  if (!root) {
    const { nodeWidth: width, nodeHeight: height } = LABELLED;
    return (
      <g className="no-root" transform={`translate(${size.width / 2},${4 + height / 2})`}>
        <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={3} />
        <text>empty tree</text>
      </g>
    );
  }
  const target = targetOf(scene, shape);
  const free = (top: number) =>
    size.height - top - metrics.nodeHeight - (metrics.showsNil ? 14 : 8);
  function layoutAround(branch: Branch | null) {
    const below = (top: number) => {
      const levels = 1 + Math.floor(free(top) / metrics.leastPitch);
      return {
        top,
        ...layoutTree(root as Branch, branch, { ...metrics, width: size.width - 8, levels }),
      };
    };
    const whole = below(0);
    return whole.above.length > 0 ? below(TRAIL_HEIGHT) : whole;
  }
  // The drawing stays where it is for as long as the target is part of it.
  const kept = layoutAround(shape.find(anchor.current) ?? target);
  const inSight = kept.placed.some(({ branch, folded }) => branch === target && !folded);
  if (!inSight || !shape.find(anchor.current)) anchor.current = target?.key ?? 0n;
  const { top, placed, above } = inSight ? kept : layoutAround(target);
  const deepest = Math.max(1, ...placed.map(({ depth }) => depth));
  const pitch = Math.min(metrics.mostPitch, free(top) / deepest);
  const yOf = ({ depth }: Placed) => top + 4 + metrics.nodeHeight / 2 + depth * pitch;
  // An element that changes its place among its siblings would lose its transition.
  const stable = placed.toSorted((a, b) => Number(a.branch.key - b.branch.key));
  return (
    <g transform="translate(4,0)">
      {above.length > 0 && (
        <Trail scene={scene} above={above} hidden={root.count - (placed[0]?.branch.count ?? 0)} />
      )}
      {stable.map((each) => {
        const from = each.parent ?? each;
        const lit = [from, each].every(({ branch }) => scene.marks.searched.has(branch.key));
        const toY = yOf(each) - (each.folded ? metrics.nodeHeight / 2 - 1 : 0);
        return (
          <path
            key={each.branch.key}
            className={lit ? "edge searched" : "edge"}
            d={`M${from.x},${yOf(from)}L${each.x},${toY}`}
          />
        );
      })}
      {stable.map((each) => (
        <TreeNode
          key={each.branch.key}
          scene={scene}
          placed={each}
          y={yOf(each)}
          metrics={metrics}
        />
      ))}
    </g>
  );
}
