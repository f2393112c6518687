import { useState } from "react";
import { bytesIn, freeTree, shapeOf, vmaTree } from "../../kernel/trees";
import type { Scene } from "../../store/scene";
import { formatBytes, plural } from "../../text/format";
import { type Choice, classes, coreClass, Segmented } from "../../widgets/controls";
import { Drawing } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { BucketOverview } from "./BucketOverview";
import { Layer } from "./Layer";
import { Strip } from "./Strip";
import { TreePanel } from "./TreePanel";

type Mode = "nodes" | "shape" | "all";

const MODES: Choice<Mode>[] = [
  {
    value: "nodes",
    text: "Nodes",
    about: "Labelled nodes around the address; the rest folds into counts",
  },
  { value: "shape", text: "Shape", about: "Small nodes, to see much more of each tree" },
  { value: "all", text: "All buckets", about: "Compare every bucket" },
];

const SMALL_TREE = 7;

/** A tree's share of the width. It moves in few steps, so that the nodes mostly stay put. */
function shareOf(count: number): number {
  return count > SMALL_TREE ? 2 : 1;
}

const treeKey = (
  <p className="tree-key">
    <Term name="red-black tree">Red-black trees</Term> by address:
    <i className="black" /> black <i className="red" /> red <i className="searched" /> searched
    <i className="changed" /> this step <i className="selected" /> holds the address
  </p>
);

export function BucketLayer({ scene }: { scene: Scene }) {
  const { kernel, place } = scene;
  const { bucket } = place;
  const [mode, setMode] = useState<Mode>("nodes");
  const outside = bucket === kernel.geometry.outsideBucket;
  const [vmas = 0, frees = 0] = [vmaTree(bucket), freeTree(bucket)].map(
    (tree) => shapeOf(kernel, tree).inOrder.length,
  );
  const look = { compact: mode === "shape", roomy: Math.max(vmas, frees) <= SMALL_TREE };
  const own = outside ? (
    <Term name="outside bucket">Outside bucket</Term>
  ) : (
    <>
      <Term name="bucket">Bucket</Term> of <span className="core-name">core {bucket}</span>
    </>
  );
  return (
    <Layer
      name="bucket"
      className={classes(outside ? "core-none" : coreClass(bucket))}
      title={mode === "all" ? <Term name="bucket">Buckets</Term> : own}
      summary={
        mode === "all"
          ? "one for each core, and one for the addresses outside the superblocks"
          : `${formatBytes(bytesIn(kernel, vmaTree(bucket)))} mapped in ${plural(vmas, "VMA")} · ${plural(frees, "free range")}`
      }
      tools={<Segmented label="Show" choices={MODES} value={mode} onChange={setMode} />}
    >
      {mode === "all" ? (
        <BucketOverview scene={scene} onPick={() => setMode("nodes")} />
      ) : (
        <>
          <Drawing className="strip" label="The bucket’s addresses, with long ranges folded">
            {(size) => <Strip scene={scene} size={size} />}
          </Drawing>
          <div className="trees" key={bucket}>
            <TreePanel scene={scene} tree={vmaTree(bucket)} share={shareOf(vmas)} {...look} />
            <TreePanel
              scene={scene}
              tree={freeTree(bucket)}
              share={shareOf(frees)}
              {...look}
            />{" "}
          </div>
          {look.roomy && treeKey}
        </>
      )}
    </Layer>
  );
}
