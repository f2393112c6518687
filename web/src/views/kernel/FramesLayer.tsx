import { childUses, type FrameUse, frameAddress, freeFrames } from "../../kernel/frames";
import type { Picture } from "../../kernel/picture";
import { formatBytes, formatCount } from "../../text/format";
import { USE_WORDS } from "../../text/frames";
import { Term } from "../../widgets/Tip";
import { childInSight, Frames } from "./Frames";
import { Layer } from "./Layer";

/** Names only the uses that are in sight, since all of them would not fit. */
function Legend({ scene }: { scene: Picture }) {
  const inSight = new Set(childUses(scene.kernel, childInSight(scene)));
  const uses = (Object.keys(USE_WORDS) as FrameUse[]).filter(
    (use) => use !== "absent" && inSight.has(use),
  );
  return (
    <ul className="legend">
      {uses.map((use) => (
        <li key={use} data-use={use}>
          {use === "lent" ? (
            <Term name="application’s frame">{USE_WORDS[use]}</Term>
          ) : (
            USE_WORDS[use]
          )}
        </li>
      ))}
    </ul>
  );
}

export function FramesLayer({ scene }: { scene: Picture }) {
  const { frameCount, isBaseline } = scene.kernel.geometry;
  const free = freeFrames(scene.kernel);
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
          {!isBaseline && (
            <>
              <Term name="LLFree" />:{" "}
            </>
          )}
          <span data-testid="free-frames">{formatCount(free)}</span> of {formatCount(frameCount)}{" "}
          free
          <span className="if-wide"> ({formatBytes(frameAddress(free))})</span>
        </>
      }
      tools={<Legend scene={scene} />}
    >
      <Frames scene={scene} />
    </Layer>
  );
}
