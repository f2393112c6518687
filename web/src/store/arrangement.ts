// How the layers are drawn, and whether the page is a presentation. A link keeps all of it.

import { create } from "zustand";

export const ZOOMS = ["near", "claimed", "all"] as const;
export const TREE_MODES = ["nodes", "shape", "all"] as const;
export const WALK_MODES = ["walk", "table"] as const;

/** A presentation shows the layers that the step is about, or else those that are unfolded. */
export const PRESENTATIONS = ["follow", "layers"] as const;

export interface Arrangement {
  zoom: (typeof ZOOMS)[number] | [first: number, end: number];
  trees: (typeof TREE_MODES)[number];
  walk: (typeof WALK_MODES)[number];
  present: (typeof PRESENTATIONS)[number] | null;
}

export const USUAL: Arrangement = { zoom: "near", trees: "nodes", walk: "walk", present: null };

export const useArrangement = create<Arrangement>(() => USUAL);

export const setZoom = (zoom: Arrangement["zoom"]) => useArrangement.setState({ zoom });
export const setWalk = (walk: Arrangement["walk"]) => useArrangement.setState({ walk });
