// One state by itself, for setting two machines side by side. It keeps its own selection.

import { useState } from "react";
import { freeFrames } from "../../kernel/frames";
import type { Kernel } from "../../kernel/kernel";
import { type Difference, type Picture, stillPicture } from "../../kernel/picture";
import type { Selection } from "../../kernel/place";
import { allBuckets } from "../../kernel/superblocks";
import { shapeOf, vmaTree } from "../../kernel/trees";
import { formatCount, plural } from "../../text/format";
import { classes, coreClass } from "../../widgets/controls";
import { Bucket, summariseBucket } from "./Bucket";
import { Frames } from "./Frames";
import { Selecting, useSelect } from "./selecting";

const NO_NAMES = {};
const NO_DIFFERENCES: Difference[] = [];
/** With more buckets than this, only those in use get a button. */
const FEW_BUCKETS = 5;

function colourOf({ geometry }: Kernel, bucket: number): string {
  if (geometry.isBaseline) return "core-all";
  return bucket === geometry.outsideBucket ? "core-none" : coreClass(bucket);
}

function BucketChips({ scene: { kernel, place } }: { scene: Picture }) {
  const select = useSelect();
  const { isBaseline, outsideBucket } = kernel.geometry;
  if (isBaseline)
    return <p className="bucket-chips">One tree for {plural(kernel.geometry.cores, "core")}</p>;
  const all = allBuckets(kernel).map((bucket) => ({
    bucket,
    vmas: shapeOf(kernel, vmaTree(bucket)).count,
  }));
  const isListed = ({ bucket, vmas }: (typeof all)[number]) =>
    vmas > 0 || bucket === place.bucket || (all.length <= FEW_BUCKETS && bucket !== outsideBucket);
  return (
    <div className="bucket-chips">
      {all.filter(isListed).map(({ bucket, vmas }) => (
        <button
          key={bucket}
          type="button"
          className={colourOf(kernel, bucket)}
          aria-current={bucket === place.bucket}
          onClick={() => select.bucket(bucket)}
        >
          <strong className="core-name">
            {bucket === outsideBucket ? "outside" : `core ${bucket}`}
          </strong>
          : {plural(vmas, "VMA")}
        </button>
      ))}
    </div>
  );
}

interface MachineSketchProps {
  kernel: Kernel;
  names?: Record<string, string>;
  /** These are marked as a step's changes are. */
  differences?: readonly Difference[];
}

export function MachineSketch({
  kernel,
  names = NO_NAMES,
  differences = NO_DIFFERENCES,
}: MachineSketchProps) {
  const [selection, select] = useState<Selection | null>(null);
  const scene = stillPicture(kernel, names, differences, selection);
  return (
    <Selecting value={select}>
      <div className={classes("sketch", colourOf(kernel, scene.place.bucket))}>
        <BucketChips scene={scene} />
        <p className="muted">{summariseBucket(scene)}</p>
        <Bucket scene={scene} compact={false} />
        <p className="sketch-frames">
          <strong>Frames</strong> {formatCount(freeFrames(kernel))} of{" "}
          {formatCount(kernel.geometry.frameCount)} free
        </p>
        <Frames scene={scene} />
      </div>
    </Selecting>
  );
}
