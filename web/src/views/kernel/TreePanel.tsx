import { holdersOf, readLock } from "../../kernel/locks";
import type { Picture } from "../../kernel/picture";
import { kindOfTree, shapeOf } from "../../kernel/trees";
import { classes } from "../../widgets/controls";
import { Drawing } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { LockState } from "./LockState";
import { LooseVmas } from "./LooseVmas";
import { Tree } from "./Tree";
import { COMPACT, LABELLED, ROOMY } from "./TreeNode";

/** Room for the row of ancestors, a node and its children. */
const LEAST_HEIGHT = 92;
/** Room for three levels. A small tree shrinks a little for them, rather than lose its root. */
const THREE_LEVELS = 110;

const HEADINGS = {
  vma: { name: "VMAs", term: "VMA" },
  free: { name: "Free ranges", term: "free range" },
  taken: { name: "Taken", term: "taken range" },
} as const;

interface TreePanelProps {
  scene: Picture;
  tree: number;
  share: number;
  compact: boolean;
  roomy: boolean;
}

export function TreePanel({ scene, tree, share, compact, roomy }: TreePanelProps) {
  const shape = shapeOf(scene.kernel, tree);
  const lock = readLock(scene.kernel, tree);
  const kind = kindOfTree(tree);
  const { name, term } = HEADINGS[kind];
  return (
    <div className={classes("tree-panel", `of-${kind}`)} style={{ flexGrow: share }}>
      <div className="tree-head">
        <h3>
          <Term name={term}>{name}</Term>
        </h3>
        {(kind !== "taken" || holdersOf(lock).length > 0) && (
          <LockState lock={lock} brief={kind === "taken"} />
        )}
        {shape.broken && <span className="failed">a link leads back into the tree</span>}
      </div>
      <Drawing className="tree" label={`Red-black tree of ${name}`}>
        {({ width, height }) => {
          // Small trees are drawn larger where there is room, and any tree smaller where there is none.
          const larger =
            roomy && !compact ? Math.max(1, Math.min(width / 290, height / 150, 1.35)) : 1;
          const needed = roomy && height > 0.88 * THREE_LEVELS ? THREE_LEVELS : LEAST_HEIGHT;
          const zoom = Math.min(larger, height / needed);
          const size = { width: width / zoom, height: height / zoom };
          return (
            <g transform={`scale(${zoom})`}>
              <Tree
                key={tree}
                scene={scene}
                shape={shape}
                size={size}
                metrics={compact ? COMPACT : roomy ? ROOMY : LABELLED}
              />
            </g>
          );
        }}
      </Drawing>
      {kind === "vma" && <LooseVmas scene={scene} />}
    </div>
  );
}
