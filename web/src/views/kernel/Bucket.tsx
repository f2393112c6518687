import type { ReactNode } from "react";
import type { Picture } from "../../kernel/picture";
import { freeTree, shapeOf, takenTree, vmaTree } from "../../kernel/trees";
import { formatBytes, plural } from "../../text/format";
import { Drawing } from "../../widgets/Sized";
import { Strip } from "./Strip";
import { TreePanel } from "./TreePanel";

const SMALL_TREE = 7;

/** A tree's share of the width. It moves in few steps, so that the nodes mostly stay put. */
function shareOf(count: number): number {
  return count > SMALL_TREE ? 2 : 1;
}

function countsIn({ kernel, place }: Picture) {
  const count = (tree: number) => shapeOf(kernel, tree).count;
  const { bucket } = place;
  return {
    vmas: count(vmaTree(bucket)),
    frees: count(freeTree(bucket)),
    takens: count(takenTree(bucket)),
  };
}

export function hasSmallTrees(scene: Picture): boolean {
  return Math.max(...Object.values(countsIn(scene))) <= SMALL_TREE;
}

export function summariseBucket(scene: Picture): string {
  const { kernel, place } = scene;
  const { vmas, frees, takens } = countsIn(scene);
  const { bytes } = shapeOf(kernel, vmaTree(place.bucket));
  return [
    `${formatBytes(bytes)} mapped in ${plural(vmas, "VMA")}`,
    ...(kernel.geometry.isBaseline ? [] : [plural(frees, "free range")]),
    ...(takens > 0 ? [`${takens} taken`] : []),
  ].join(" · ");
}

interface BucketProps {
  scene: Picture;
  compact: boolean;
  /** Stands where the baseline has no tree of free ranges. */
  holes?: ReactNode;
}

/** One bucket's strip and trees. */
export function Bucket({ scene, compact, holes }: BucketProps) {
  const { bucket } = scene.place;
  const { vmas, frees, takens } = countsIn(scene);
  const look = { scene, compact, roomy: hasSmallTrees(scene) };
  return (
    <>
      <Drawing className="strip" label="The bucket’s addresses, with long ranges folded">
        {(size) => <Strip scene={scene} size={size} />}
      </Drawing>
      <div className="trees">
        <TreePanel
          tree={vmaTree(bucket)}
          share={shareOf(vmas) * (takens > 0 ? 1.3 : 1)}
          {...look}
        />
        {scene.kernel.geometry.isBaseline ? (
          holes
        ) : (
          <TreePanel tree={freeTree(bucket)} share={shareOf(frees)} {...look} />
        )}
        {takens > 0 && <TreePanel tree={takenTree(bucket)} share={shareOf(takens) / 2} {...look} />}
      </div>
    </>
  );
}
