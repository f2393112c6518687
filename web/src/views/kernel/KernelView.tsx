import type { Scene } from "../../store/scene";
import { BucketLayer } from "./BucketLayer";
import { QueueLayer } from "./baseline/QueueLayer";
import { FramesLayer } from "./FramesLayer";
import { Holdings } from "./Holdings";
import { SuperblocksLayer } from "./SuperblocksLayer";
import { WalkLayer } from "./WalkLayer";

/** Follows one address from the top of the kernel to the bottom. */
export function KernelView({ scene }: { scene: Scene }) {
  return (
    <div className="layers">
      <Holdings scene={scene} />
      {scene.kernel.geometry.isBaseline ? (
        <QueueLayer scene={scene} />
      ) : (
        <SuperblocksLayer scene={scene} />
      )}
      <BucketLayer scene={scene} />
      <WalkLayer scene={scene} />
      <FramesLayer scene={scene} />
    </div>
  );
}
