import { create } from "zustand";
import type { Connection } from "../api/events";
import type { Example, Status } from "../api/types";
import type { Selection } from "../kernel/place";
import type { Demands } from "../share/links";
import type { Recording } from "../trace/recording";
import type { Detail } from "../wire/steps";
import { useBench } from "./bench";
import type { Link } from "./link";
import { buildScene, type Scene } from "./scene";

export const VIEWS = ["basics", "kernel"] as const;
export type View = (typeof VIEWS)[number];

/** A tool takes the whole page, in place of a view. A lab's editor leaves its lesson in sight. */
export const TOOLS = ["compare", "live", "course", "lab", "benchmarks"] as const;
export type Tool = (typeof TOOLS)[number];

export const LAYERS = ["superblocks", "bucket", "walk", "frames"] as const;
export type LayerName = (typeof LAYERS)[number];

export interface Notice {
  tone: "info" | "error";
  text: string;
  action?: { label: string; run(): void };
}

export type Dialog =
  | { name: "new" | "open" | "help" | "form" | "race" | "explore" | "share" }
  | { name: "trust"; link: Link; demands: Demands }
  | { name: "machines"; retry?: () => void };

export interface PageState {
  recording: Recording | null;
  status: Status | null;
  scene: Scene | null;
  view: View;
  tool: Tool | null;
  /** The id of the machine that Compare sets beside this one. */
  rival: string | null;
  detail: Detail;
  /** Null follows the current step. */
  selection: Selection | null;
  layers: readonly LayerName[];
  /** The last picture had no time to finish moving, so this one does not animate. */
  hurried: boolean;
  playing: boolean;
  speed: number;
  /** How many moves have been asked for and not yet drawn. */
  pending: number;
  connection: Connection;
  opening: { label: string; done: number; total: number } | null;
  notice: Notice | null;
  dialog: Dialog | null;
  examples: Example[];
}

export const usePage = create<PageState>(() => ({
  recording: null,
  status: null,
  scene: null,
  view: "basics",
  tool: null,
  rival: null,
  detail: "basics",
  selection: null,
  layers: LAYERS,
  hurried: false,
  playing: false,
  speed: 1,
  pending: 0,
  connection: "open",
  opening: null,
  notice: null,
  dialog: null,
  examples: [],
}));

export const getPage = usePage.getState;
export const setPage = usePage.setState;

/** The style sheets get this as `--motion`. */
export const ANIMATION_MS = 350;
let movedAt = Number.NEGATIVE_INFINITY;

function isHurried(scene: Scene | null): boolean {
  const before = getPage();
  if (scene?.position === before.scene?.position) return before.hurried;
  const sinceLastMove = performance.now() - movedAt;
  movedAt = performance.now();
  return sinceLastMove < ANIMATION_MS;
}

/** Applies `update` and draws the recording's position anew. */
export function redraw(update: Partial<PageState> = {}): void {
  const { recording, detail, selection } = { ...getPage(), ...update };
  const scene = recording?.kernel
    ? buildScene(recording, recording.halt?.whole ?? recording.kernel, detail, selection)
    : null;
  setPage({ ...update, scene, hurried: isHurried(scene), status: recording?.status ?? null });
}

export function select(selection: Selection | null): void {
  if (useBench.getState().isFollowing) useBench.setState({ followedSelection: selection });
  else redraw({ selection });
}

export function selectAddress(value: bigint): void {
  select({ kind: "address", value });
}

export function defaultDetail(view: View): Detail {
  return view === "basics" ? "basics" : "phase";
}

export function showView(view: View): void {
  if (view !== getPage().view) redraw({ view, detail: defaultDetail(view), tool: null });
  else if (getPage().tool) setPage({ tool: null });
}

export function toggleLayer(layer: LayerName): void {
  const { layers } = getPage();
  setPage({ layers: LAYERS.filter((each) => layers.includes(each) !== (each === layer)) });
}

export function inform(text: string, action?: Notice["action"]): void {
  setPage({ notice: { tone: "info", text, action } });
}

export function openDialog(dialog: Dialog | null): void {
  setPage({ dialog });
}
