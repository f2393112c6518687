import { useLayoutEffect } from "react";
import { systemsOf } from "../../kernel/systems/systems";
import { useArrangement } from "../../store/arrangement";
import type { Scene } from "../../store/scene";
import { getPage, LAYERS, type LayerName, setPage, usePage } from "../../store/store";
import type { Recording } from "../../trace/recording";
import { classes } from "../../widgets/controls";
import { SystemPanel } from "../systems/SystemPanel";
import { BucketLayer } from "./BucketLayer";
import { QueueLayer } from "./baseline/QueueLayer";
import { FramesLayer } from "./FramesLayer";
import { Holdings } from "./Holdings";
import { SuperblocksLayer } from "./SuperblocksLayer";
import { WalkLayer } from "./WalkLayer";

const withRoom = new WeakSet<Recording>();

/** The systems work on entries and frames, so the two layers above those fold once to make room. */
function makeRoomForSystems(recording: Recording): void {
  const isUsual =
    getPage().layers.length === LAYERS.length && !recording.status.program?.view?.layers;
  if (isUsual && !withRoom.has(recording)) setPage({ layers: ["walk", "frames"] });
  withRoom.add(recording);
}

/** Follows one address from the top of the kernel to the bottom. With `only`, the other layers are left out. */
export function KernelView({
  scene,
  only = LAYERS,
  withSystems = true,
}: {
  scene: Scene;
  only?: readonly LayerName[];
  withSystems?: boolean;
}) {
  // A class, since a :has() rule here would be checked again at every change inside the layers.
  const someFolded = usePage((page) => page.layers.length < LAYERS.length);
  const First = scene.kernel.geometry.isBaseline ? QueueLayer : SuperblocksLayer;
  const isPresenting = useArrangement(({ present }) => present !== null);
  const systems = withSystems ? systemsOf(scene.kernel) : [];
  const needsRoom = systems.length > 0 && !isPresenting;
  useLayoutEffect(() => {
    if (needsRoom) makeRoomForSystems(scene.recording);
  }, [needsRoom, scene.recording]);
  return (
    <div
      className={classes("layers", (someFolded || only.length < LAYERS.length) && "some-folded")}
    >
      <Holdings scene={scene} />
      {systems.length > 0 && <SystemPanel scene={scene} systems={systems} />}
      {only.includes("superblocks") && <First scene={scene} />}
      {only.includes("bucket") && <BucketLayer scene={scene} />}
      {only.includes("walk") && <WalkLayer scene={scene} />}
      {only.includes("frames") && <FramesLayer scene={scene} />}
    </div>
  );
}
