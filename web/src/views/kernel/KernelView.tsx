import type { Scene } from "../../store/scene";
import { LAYERS, usePage } from "../../store/store";
import { classes } from "../../widgets/controls";
import { BucketLayer } from "./BucketLayer";
import { QueueLayer } from "./baseline/QueueLayer";
import { FramesLayer } from "./FramesLayer";
import { Holdings } from "./Holdings";
import { SuperblocksLayer } from "./SuperblocksLayer";
import { WalkLayer } from "./WalkLayer";

/** Follows one address from the top of the kernel to the bottom. */
export function KernelView({ scene }: { scene: Scene }) {
  // A class, since a :has() rule here would be checked again at every change inside the layers.
  const someFolded = usePage((page) => page.layers.length < LAYERS.length);
  return (
    <div className={classes("layers", someFolded && "some-folded")}>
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
