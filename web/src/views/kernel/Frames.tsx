import { range } from "d3-array";
import { frameAddress, frameNumber, frameTrees, readChild } from "../../kernel/frames";
import type { Picture } from "../../kernel/picture";
import { formatAddress, formatBytes, formatCount } from "../../text/format";
import { describeFrame } from "../../text/frames";
import { GLOSSARY } from "../../text/glossary";
import { classes } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { Pools } from "./baseline/Pools";
import { FrameBits } from "./FrameBits";
import { FrameTrees } from "./FrameTrees";
import { useSelect } from "./selecting";

function Children({ scene, tree, shown }: { scene: Picture; tree: number; shown: number }) {
  const select = useSelect();
  const { kernel, marks } = scene;
  const { treeFrames, childFrames, frameCount } = kernel.geometry;
  const first = (tree * treeFrames) / childFrames;
  const end = Math.min(first + treeFrames / childFrames, Math.ceil(frameCount / childFrames));
  return (
    <div className="children">
      {range(first, end).map((child) => {
        const { free, huge } = readChild(kernel, child);
        return (
          <button
            key={child}
            type="button"
            className={classes(marks.has("frame_child", child) && "changed")}
            style={{ "--share": 1 - free / childFrames } as React.CSSProperties}
            aria-current={child === shown}
            aria-label={`Child ${child}: ${huge ? "huge" : free} free`}
            title={huge ? GLOSSARY.huge : `Child ${child} has ${free} free frames`}
            data-child={child}
            onClick={() => select.frame(child * childFrames)}
          >
            {huge ? "huge" : free}
          </button>
        );
      })}
    </div>
  );
}

function Counters({ scene, child }: { scene: Picture; child: number }) {
  const { treeFrames, childFrames } = scene.kernel.geometry;
  const trees = frameTrees(scene.kernel);
  const tree = Math.floor((child * childFrames) / treeFrames);
  const { reservation, globalFree = 0 } = trees[tree] ?? {};
  return (
    <div>
      <h3>
        {formatCount(trees.length)} <Term name="LLFree tree">trees</Term> of{" "}
        {formatBytes(frameAddress(treeFrames))}, and who <Term name="reservation">reserves</Term>{" "}
        them
      </h3>
      <FrameTrees scene={scene} trees={trees} shown={tree} />
      <h3>
        <Term name="child">Children</Term> of tree {tree} · free: {formatCount(globalFree)}
        {reservation && ` global + ${formatCount(reservation.free)} with core ${reservation.core}`}
      </h3>
      <Children scene={scene} tree={tree} shown={child} />
    </div>
  );
}

export function childInSight({ kernel, place }: Picture): number {
  return Math.floor(frameNumber(place.frame) / kernel.geometry.childFrames);
}

/** The allocator of either design, and beside it the frames around the one in hand. */
export function Frames({ scene }: { scene: Picture }) {
  const { kernel, place } = scene;
  const { childFrames, isBaseline } = kernel.geometry;
  const child = childInSight(scene);
  const describe = (number: number) => describeFrame(scene, number);
  return (
    <div className="frames">
      {isBaseline ? <Pools scene={scene} /> : <Counters scene={scene} child={child} />}
      <div>
        <h3>
          {isBaseline
            ? `The ${childFrames} frames from ${formatAddress(frameAddress(child * childFrames))}`
            : readChild(kernel, child).huge
              ? `Child ${child} is taken whole, so its ${childFrames} bits stay clear`
              : `The ${childFrames} bits of child ${child}, one for each frame`}
        </h3>
        <FrameBits scene={scene} child={child} describe={describe} />
        <p data-testid="frame-user">
          {place.frameChosen
            ? describe(frameNumber(place.frame))
            : "Select a frame to see who uses it."}
        </p>
      </div>
    </div>
  );
}
