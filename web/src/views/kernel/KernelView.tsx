import type { Scene } from "../../store/scene";
import { LAYERS, type LayerName, usePage } from "../../store/store";
import { classes } from "../../widgets/controls";
import { BucketLayer } from "./BucketLayer";
import { QueueLayer } from "./baseline/QueueLayer";
import { FramesLayer } from "./FramesLayer";
import { Holdings } from "./Holdings";
import { SuperblocksLayer } from "./SuperblocksLayer";
import { WalkLayer } from "./WalkLayer";

/** Follows one address from the top of the kernel to the bottom. With `only`, the other layers are left out. */
export function KernelView({
  scene,
  only = LAYERS,
}: {
  scene: Scene;
  only?: readonly LayerName[];
}) {
  // A class, since a :has() rule here would be checked again at every change inside the layers.
  const someFolded = usePage((page) => page.layers.length < LAYERS.length);
  const First = scene.kernel.geometry.isBaseline ? QueueLayer : SuperblocksLayer;
  return (
    <div
      className={classes("layers", (someFolded || only.length < LAYERS.length) && "some-folded")}
    >
      <Holdings scene={scene} />
      {only.includes("superblocks") && <First scene={scene} />}
      {only.includes("bucket") && <BucketLayer scene={scene} />}
      {only.includes("walk") && <WalkLayer scene={scene} />}
      {only.includes("frames") && <FramesLayer scene={scene} />}
    </div>
  );
}
