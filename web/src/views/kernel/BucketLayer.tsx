import { useCallback, useState } from "react";
import { type Arrangement, useArrangement } from "../../store/arrangement";
import type { Scene } from "../../store/scene";
import { type Choice, classes, coreClass, Segmented } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { Bucket, hasSmallTrees, summariseBucket } from "./Bucket";
import { BucketOverview } from "./BucketOverview";
import { HoleSearch } from "./baseline/HoleSearch";
import { Heap, summariseHeap } from "./heap/Heap";
import { Layer } from "./Layer";

type Mode = Arrangement["trees"] | "heap";

const MODES: Choice<Mode>[] = [
  {
    value: "nodes",
    text: "Nodes",
    about: "Labelled nodes around the address; the rest folds into counts",
  },
  { value: "shape", text: "Shape", about: "Small nodes, to see much more of each tree" },
  { value: "all", text: "All buckets", about: "Compare every bucket" },
  { value: "heap", text: "Heap", about: "The pools from which malloc serves small sizes" },
];
const BASELINE_MODES = MODES.filter(({ value }) => value !== "all");

const treeKey = (
  <p className="tree-key">
    <Term name="red-black tree">Red-black trees</Term> by address:
    <i className="black" /> black <i className="red" /> red <i className="searched" /> searched
    <i className="changed" /> this step <i className="selected" /> holds the address
  </p>
);

/** A chunk has no VMA and no bucket, so the heap takes the bucket's place. */
function isAboutHeap({ follows, focus, place }: Scene): boolean {
  if (!follows) return place.heapPage !== undefined;
  return focus.chunkSize !== null || (place.heapPage !== undefined && focus.bucket === null);
}

/** The user's choice holds until the step enters or leaves the heap. */
function useMode(scene: Scene): [Mode, (mode: Mode) => void] {
  const inHeap = isAboutHeap(scene);
  const trees = useArrangement((arrangement) => arrangement.trees);
  const [choice, setChoice] = useState({ showsHeap: false, inHeap: false });
  if (choice.inHeap !== inHeap) setChoice({ showsHeap: inHeap, inHeap });
  const choose = useCallback((mode: Mode) => {
    setChoice((old) => ({ ...old, showsHeap: mode === "heap" }));
    if (mode !== "heap") useArrangement.setState({ trees: mode });
  }, []);
  if (choice.showsHeap) return ["heap", choose];
  return [trees === "all" && scene.kernel.geometry.isBaseline ? "nodes" : trees, choose];
}

function Title({ scene, mode }: { scene: Scene; mode: Mode }) {
  const { isBaseline, outsideBucket } = scene.kernel.geometry;
  const { bucket } = scene.place;
  if (mode === "heap") return <Term name="heap">Heap</Term>;
  if (mode === "all") return <Term name="bucket">Buckets</Term>;
  if (isBaseline) return <Term name="baseline">One tree</Term>;
  if (bucket === outsideBucket) return <Term name="outside bucket">Outside bucket</Term>;
  return (
    <>
      <Term name="bucket">Bucket</Term> of <span className="core-name">core {bucket}</span>
    </>
  );
}

function summaryOf(scene: Scene, mode: Mode): string {
  if (mode === "all") return "one for each core, and one for all other addresses";
  return mode === "heap" ? summariseHeap(scene.kernel) : summariseBucket(scene);
}

export function BucketLayer({ scene }: { scene: Scene }) {
  const { isBaseline, outsideBucket } = scene.kernel.geometry;
  const { bucket } = scene.place;
  const [mode, setMode] = useMode(scene);
  const showsTrees = mode === "nodes" || mode === "shape";
  return (
    <Layer
      name="bucket"
      className={classes(
        isBaseline ? "core-all" : bucket === outsideBucket ? "core-none" : coreClass(bucket),
      )}
      title={<Title scene={scene} mode={mode} />}
      summary={summaryOf(scene, mode)}
      tools={
        <Segmented
          label="Show"
          choices={isBaseline ? BASELINE_MODES : MODES}
          value={mode}
          onChange={setMode}
        />
      }
    >
      {mode === "all" && <BucketOverview scene={scene} onPick={() => setMode("nodes")} />}
      {mode === "heap" && <Heap scene={scene} />}
      {showsTrees && (
        <Bucket scene={scene} compact={mode === "shape"} holes={<HoleSearch scene={scene} />} />
      )}
      {showsTrees && hasSmallTrees(scene) && treeKey}
    </Layer>
  );
}
