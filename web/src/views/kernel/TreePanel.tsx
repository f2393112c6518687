// One red-black tree in its true shape. Nodes keep their elements, so the style sheet animates
// rotations and recolourings.

import { contains } from "../../kernel/kernel";
import {
  type Branch,
  holdsVmas,
  type Lock,
  rankOf,
  readLock,
  readNode,
  type Shape,
  shapeOf,
} from "../../kernel/trees";
import { layoutTree, type Placed } from "../../layout/tree";
import type { Scene } from "../../store/scene";
import { selectAddress, usePage } from "../../store/store";
import {
  clip,
  formatAddress,
  formatCores,
  formatCount,
  formatSize,
  hex,
  plural,
  shortAddress,
} from "../../text/format";
import { classes, coreClass, pressable } from "../../widgets/controls";
import { Drawing, type Size } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";

const LABELLED = {
  labelled: true,
  showsNil: false,
  nodeWidth: 68,
  nodeHeight: 27,
  foldWidth: 40,
  gap: 6,
  leastPitch: 32,
  mostPitch: 48,
};
const COMPACT = {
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
const ROOMY = { ...LABELLED, showsNil: true, leastPitch: 34 };
const TRAIL_HEIGHT = 16;

type Metrics = typeof LABELLED;

function LockState({ lock }: { lock: Lock }) {
  const { writer, readers, waiters } = lock;
  const holder = writer ?? readers[0];
  const held =
    writer !== null ? `write-locked by core ${writer}` : `read-locked by ${formatCores(readers)}`;
  return (
    <span className={classes("lock", holder !== undefined && `held ${coreClass(holder)}`)}>
      <Term name="lock">{holder === undefined ? "unlocked" : held}</Term>
      {waiters.length > 0 && ` · awaited by ${formatCores(waiters)}`}
    </span>
  );
}

/** The node that must be in sight: the one the step works on, or else the nearest to the address. */
function targetOf({ kernel, marks, place }: Scene, shape: Shape, follows: boolean): Branch | null {
  const named = follows ? [...marks.of("node"), ...[...marks.searched].reverse()] : [];
  const key = named.find((each) => shape.byKey.has(each));
  if (key !== undefined) return shape.byKey.get(key) ?? null;
  return shape.inOrder[Math.max(0, rankOf(kernel, shape, place.address) - 1)] ?? null;
}

function TreeNode({
  scene,
  placed,
  y,
  metrics,
}: {
  scene: Scene;
  placed: Placed;
  y: number;
  metrics: Metrics;
}) {
  const { branch, folded, x, parent } = placed;
  const { marks, place } = scene;
  const node = readNode(scene.kernel, branch.key);
  const colour = node.red ? "red" : "black";
  const name = node.kind === "vma" ? scene.label(node.start) : null;
  const size = formatSize(node.end - node.start);
  const facts = name ? `${clip(name, 10 - size.length)} ${size}` : size;
  const what = folded ? `${plural(branch.count, "node")} under ` : "";
  const description = `${what}${colour} node ${formatAddress(node.start)}, ${facts}`;
  const [width, height] = [folded ? metrics.foldWidth : metrics.nodeWidth, metrics.nodeHeight];
  const { labelled } = metrics;
  // Red nodes are round and black ones square, so that colour is not the only signal.
  const rx = node.red ? Math.min(height / 2, 12) : labelled ? 3 : 1;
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
      data-node={hex(node.key)}
      data-parent={parent && hex(parent.branch.key)}
      {...pressable(description, () => selectAddress(node.start))}
      tabIndex={labelled ? 0 : -1}
    >
      <title>{description}</title>
      {folded ? (
        <>
          <path
            d={`M0,${-height / 2}L${width / 2},${height / 2 + (labelled ? 0 : 3)}h${-width}z`}
          />
          <text className={classes("count", !labelled && "tiny")} y={labelled ? 7 : 3}>
            {branch.count < 10_000 && labelled
              ? formatCount(branch.count)
              : branch.count < 1000
                ? branch.count
                : `${Math.floor(branch.count / 1000)}k`}
          </text>
        </>
      ) : (
        <>
          <rect
            className="halo"
            x={-width / 2 - 3}
            y={-height / 2 - 3}
            width={width + 6}
            height={height + 6}
            rx={rx + 3}
          />
          <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={rx} />
          {metrics.showsNil &&
            [branch.left, branch.right].map(
              (child, side) =>
                !child && (
                  <path
                    key={side ? "right" : "left"}
                    className="nil"
                    d={`M${side ? 12 : -12},${height / 2}l${side ? 4 : -4},5m-2,0h4v4h-4z`}
                  />
                ),
            )}
          {labelled && (
            <>
              <text className="address" y={-5.5}>
                {shortAddress(node.start)}
              </text>
              <text y={6}>{facts}</text>
            </>
          )}
        </>
      )}
    </g>
  );
}

/** The ancestors that had no room, as a row of dots from the root down. */
function Trail({ scene, above, hidden }: { scene: Scene; above: Branch[]; hidden: number }) {
  const pitch = Math.min(9, 120 / above.length);
  const root = readNode(scene.kernel, above[0]?.key ?? 0n);
  const text = `${plural(above.length, "level")} and ${plural(hidden, "node")} above`;
  return (
    <g className="trail" {...pressable(`${text}. Go to the root`, () => selectAddress(root.start))}>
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

function Tree({
  scene,
  shape,
  size,
  metrics,
}: {
  scene: Scene;
  shape: Shape;
  size: Size;
  metrics: Metrics;
}) {
  const follows = usePage((page) => page.selection === null);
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
  const target = targetOf(scene, shape, follows);
  const free = (top: number) =>
    size.height - top - metrics.nodeHeight - (metrics.showsNil ? 14 : 8);
  const layoutBelow = (top: number) =>
    layoutTree(root, target, {
      ...metrics,
      width: size.width - 8,
      levels: 1 + Math.floor(free(top) / metrics.leastPitch),
    });
  const whole = layoutBelow(0);
  const top = whole.above.length > 0 ? TRAIL_HEIGHT : 0;
  const { placed, above } = top ? layoutBelow(top) : whole;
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

interface TreePanelProps {
  scene: Scene;
  tree: number;
  share: number;
  compact: boolean;
  roomy: boolean;
}

export function TreePanel({ scene, tree, share, compact, roomy }: TreePanelProps) {
  const shape = shapeOf(scene.kernel, tree);
  const name = holdsVmas(tree) ? "VMAs" : "Free ranges";
  return (
    <div className="tree-panel" style={{ flexGrow: share }} data-tree={tree}>
      <div className="tree-head">
        <h3>
          <Term name={holdsVmas(tree) ? "VMA" : "free range"}>{name}</Term>
        </h3>
        <LockState lock={readLock(scene.kernel, tree)} />
        {shape.broken && <span className="failed">a link leads back into the tree</span>}
      </div>
      <Drawing className="tree" label={`Red-black tree of ${name}`}>
        {({ width, height }) => {
          // Small trees are drawn larger, where there is room for them.
          const zoom =
            roomy && !compact ? Math.max(1, Math.min(width / 290, height / 150, 1.35)) : 1;
          const size = { width: width / zoom, height: height / zoom };
          return (
            <g transform={`scale(${zoom})`}>
              <Tree
                scene={scene}
                shape={shape}
                size={size}
                metrics={compact ? COMPACT : roomy ? ROOMY : LABELLED}
              />
            </g>
          );
        }}
      </Drawing>
    </div>
  );
}
