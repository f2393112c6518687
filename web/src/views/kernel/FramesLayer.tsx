import { range, sum } from "d3-array";
import {
  frameAddress,
  frameNumber,
  frameTrees,
  frameUse,
  mapperOf,
  readChild,
} from "../../kernel/frames";
import { LEVEL_NAMES, walk } from "../../kernel/paging";
import type { Scene } from "../../store/scene";
import { formatAddress, formatBytes, formatCount } from "../../text/format";
import { GLOSSARY } from "../../text/glossary";
import { absence } from "../../text/values";
import { classes } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { FrameBits, selectFrame } from "./FrameBits";
import { FrameTrees } from "./FrameTrees";
import { Layer } from "./Layer";

const LEGEND = {
  kernel: "kernel",
  table: "page table",
  data: "data",
  taken: "just taken",
  free: "free",
};

const legend = (
  <ul className="legend">
    {Object.entries(LEGEND).map(([use, text]) => (
      <li key={use} data-use={use}>
        {text}
      </li>
    ))}
  </ul>
);

/** Who uses a frame, in words. */
function userOf({ kernel, label }: Scene, number: number): string {
  const frame = frameAddress(number);
  const use = frameUse(kernel, number);
  const mapper = mapperOf(kernel, frame);
  if (use === "kernel")
    return kernel.table.get("slab.nodes", frame)
      ? "a slab of tree nodes"
      : "the kernel’s, since boot";
  if (use === "table" && mapper)
    return `the ${LEVEL_NAMES[mapper.level - 1]} for ${formatAddress(mapper.address)}`;
  if (use === "data" && mapper) {
    const where = `mapped at ${label(mapper.address) ?? formatAddress(mapper.address)}`;
    return absence(walk(kernel, mapper.address).leaf?.value ?? 0n) === "retired"
      ? `was ${where}, not yet freed`
      : where;
  }
  return use === "taken" ? "taken by a running call" : use === "absent" ? "no RAM" : "free";
}

function Children({ scene, tree, shown }: { scene: Scene; tree: number; shown: number }) {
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
            onClick={() => selectFrame(child * childFrames)}
          >
            {huge ? "huge" : free}
          </button>
        );
      })}
    </div>
  );
}

export function FramesLayer({ scene }: { scene: Scene }) {
  const { kernel, place } = scene;
  const { treeFrames, childFrames, frameCount } = kernel.geometry;
  const trees = frameTrees(kernel);
  const number = frameNumber(place.frame);
  const [tree, child] = [Math.floor(number / treeFrames), Math.floor(number / childFrames)];
  const { reservation, globalFree = 0 } = trees[tree] ?? {};
  const describe = (each: number) =>
    `Frame ${formatAddress(frameAddress(each))}: ${userOf(scene, each)}`;
  const free = sum(trees, (each) => each.free);
  return (
    <Layer
      name="frames"
      title={
        <>
          Physical <Term name="frame">frames</Term>
        </>
      }
      summary={
        <>
          <Term name="LLFree" /> counts <span data-testid="free-frames">{formatCount(free)}</span>{" "}
          of {formatCount(frameCount)} free
          <span className="if-wide"> ({formatBytes(frameAddress(free))})</span>
        </>
      }
      tools={legend}
    >
      <div className="frames">
        <div>
          <h3>
            {formatCount(trees.length)} <Term name="LLFree tree">trees</Term> of{" "}
            {formatBytes(frameAddress(treeFrames))}, and who{" "}
            <Term name="reservation">reserves</Term> them
          </h3>
          <FrameTrees scene={scene} trees={trees} shown={tree} />
          <h3>
            <Term name="child">Children</Term> of tree {tree} · free: {formatCount(globalFree)}
            {reservation &&
              ` global + ${formatCount(reservation.free)} with core ${reservation.core}`}
          </h3>
          <Children scene={scene} tree={tree} shown={child} />
        </div>
        <div>
          <h3>
            The {childFrames} bits of child {child}, one for each frame
          </h3>
          <FrameBits scene={scene} child={child} describe={describe} />
          <p data-testid="frame-user">
            {place.frameChosen ? describe(number) : "Select a frame to see who uses it."}
          </p>
        </div>
      </div>
    </Layer>
  );
}
