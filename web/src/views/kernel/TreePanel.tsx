import { holdsVmas, type Lock, readLock, shapeOf } from "../../kernel/trees";
import type { Scene } from "../../store/scene";
import { formatCores } from "../../text/format";
import { classes, coreClass } from "../../widgets/controls";
import { Drawing } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { Tree } from "./Tree";
import { COMPACT, LABELLED, ROOMY } from "./TreeNode";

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
    <div className="tree-panel" style={{ flexGrow: share }}>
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
