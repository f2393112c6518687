// The presentation: which layers it shows, and how large.

import { systemOfStep, systemsAt, systemsOf } from "../kernel/systems/systems";
import { useArrangement } from "../store/arrangement";
import { closeBench } from "../store/bench";
import type { Scene } from "../store/scene";
import { getPage, LAYERS, type LayerName, setPage, toggleLayer, type View } from "../store/store";
import type { Step } from "../wire/steps";

const ADDRESSES: readonly LayerName[] = ["superblocks", "bucket"];
const MEMORY: readonly LayerName[] = ["walk", "frames"];
const ABOUT_MEMORY = /\/(paging|frames)\/|\/(access|frames|free_list|pooled_frames)\.cc$/;
const ACCESSES = ["load", "store", "touch"];

/** In rem: the least that each part needs. */
const HEIGHTS = { superblocks: 6.5, bucket: 15.5, walk: 9.5, frames: 11, basics: 24, around: 9 };
const SYSTEMS_HEIGHT = 17;
const WIDTH = 54;

function isAboutMemory({ file, probe }: Step): boolean {
  return ABOUT_MEMORY.test(file) && !/vma|owner/.test(probe);
}

/** A call that has to do with a system is shown in it, and in the page table. */
export function isAboutSystem({ kernel, moment: { past, future }, place }: Scene): boolean {
  const isInOne = systemsAt(kernel, place.address).length > 0;
  return systemsOf(kernel).length > 0 && (isInOne || [...past, ...future].some(systemOfStep));
}

/** All four layers are too small for a hall, so it shows the pair that the step works on. */
export function layersFollowing(scene: Scene): readonly LayerName[] {
  if (isAboutSystem(scene)) return ["walk"];
  const { lead, past, call } = scene.moment;
  const isTelling = (step: Step) => step.file.startsWith("guest/vms/");
  const step = lead && isTelling(lead) ? lead : past.findLast(isTelling);
  if (step) return isAboutMemory(step) ? MEMORY : ADDRESSES;
  return ACCESSES.includes(call?.function ?? "") ? MEMORY : ADDRESSES;
}

/** The pixels of a rem at which the picture fills the window. */
export function remFor(
  view: View,
  layers: readonly LayerName[] | null,
  hasSystems: boolean,
): number {
  const stacked = (names: readonly LayerName[]) =>
    names.reduce((sum, name) => sum + HEIGHTS[name], 0);
  const withSystems = hasSystems ? SYSTEMS_HEIGHT + stacked(layers ?? ["walk"]) : 0;
  const kernel = Math.max(stacked(ADDRESSES), stacked(layers ?? []), withSystems);
  const height = HEIGHTS.around + (view === "basics" ? HEIGHTS.basics : kernel);
  return Math.min(innerWidth / WIDTH, innerHeight / height);
}

export function followSteps(): void {
  setPage({ layers: LAYERS });
  useArrangement.setState({ present: "follow" });
}

/** The first choice shows that layer alone. Later ones add or remove one. */
export function chooseLayer(layer: LayerName): void {
  const { layers } = getPage();
  if (useArrangement.getState().present === "follow") {
    useArrangement.setState({ present: "layers" });
    setPage({ layers: [layer] });
  } else if (layers.length === 1 && layers[0] === layer) followSteps();
  else toggleLayer(layer);
}

/** An iframe or a phone may refuse, which leaves the presentation in its window. */
export function toggleFullScreen(): void {
  const request = document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen?.();
  request?.catch(() => {});
}

/** Layers that were folded on purpose stay out. */
export function presentationOf(layers: readonly LayerName[] | null | undefined) {
  return layers?.length && layers.length < LAYERS.length ? "layers" : "follow";
}

export function startPresenting(): void {
  const { layers, scene, status } = getPage();
  if (!scene || status?.activity === "free") return;
  closeBench();
  setPage({ tool: null, dialog: null });
  useArrangement.setState({ present: presentationOf(layers) });
  if (!document.fullscreenElement) toggleFullScreen();
}

export function stopPresenting(): void {
  useArrangement.setState({ present: null });
  if (document.fullscreenElement) toggleFullScreen();
}

export function togglePresenting(): void {
  if (useArrangement.getState().present) stopPresenting();
  else startPresenting();
}
