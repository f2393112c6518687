// Following a link of a lesson's prose to the thing that it discusses.

import { create } from "zustand";
import { hasStatus } from "../api/client";
import type { NameIn, Pointer } from "../course/pointers";
import { frameAddress } from "../kernel/frames";
import { walk } from "../kernel/paging";
import type { Selection } from "../kernel/place";
import { systemsAt, systemsOf } from "../kernel/systems/systems";
import type { Recording } from "../trace/recording";
import { PROBES } from "../wire/schema";
import { type Detail, type Step, stopsBefore } from "../wire/steps";
import { setWalk, useArrangement } from "./arrangement";
import { partOf } from "./course";
import { openLesson } from "./lessons";
import { openExample } from "./machines";
import { enqueue, moveAfter, pause } from "./navigation";
import {
  getPage,
  inform,
  type LayerName,
  select,
  setPage,
  showView,
  toggleLayer,
  usePage,
} from "./store";
import { showSystem, useSystems } from "./systems";

export interface Spot {
  /** The ring goes around the first of these that is on the page. */
  selectors: string[];
  /** It reaches down to the end of this. */
  downTo?: string;
  label: string;
}

export const useSpot = create<{ spot: Spot | null }>(() => ({ spot: null }));

const PARTS: Record<NameIn<"ui">, string[]> = {
  console: [".console"],
  timeline: [".bottom"],
  step: [".step-summary", ".step-line", ".right", ".story"],
  source: [".gdb-source", ".right .source", ".step-line"],
  cores: [".cores"],
  gdb: [".gdb", ".gdb-button"],
};
const COLUMNS: NameIn<"basics">[] = ["pages", "table", "frames"];
const FINER_DETAILS: Detail[] = ["phase", "step", "atomic"];

function showLayer(layer: LayerName): void {
  showView("kernel");
  if (!getPage().layers.includes(layer)) toggleLayer(layer);
}

/** A selection that the prose made ends with the call, so the picture follows the next line. */
function selectForNow(selection: Selection): void {
  const call = getPage().scene?.moment.call?.id;
  select(selection);
  const unsubscribe = usePage.subscribe((page) => {
    if (page.selection === selection && page.scene?.moment.call?.id === call) return;
    unsubscribe();
    if (page.selection === selection) select(null);
  });
}

async function evaluate({ api }: Recording, expression: string): Promise<bigint | null> {
  try {
    return BigInt((await api.call(expression, 0, false)).value ?? 0);
  } catch (error) {
    if (!hasStatus(error, 400)) throw error;
    inform(`\`${expression}\` has no value yet. Run the line that gives it one, and try again.`);
    return null;
  }
}

async function showSelection(
  recording: Recording,
  { kind, expression }: Extract<Pointer, { expression: string }>,
): Promise<string[] | null> {
  const { names } = recording.status;
  const known = Object.hasOwn(names, expression) ? names[expression] : undefined;
  let value = known === undefined ? await evaluate(recording, expression) : BigInt(known);
  const kernel = getPage().scene?.kernel;
  if (value === null || !kernel) return null;
  // A virtual address stands for the frame behind it.
  if (kind === "frame" && value >= frameAddress(kernel.geometry.frameCount)) {
    value = walk(kernel, value).physical;
    if (value === null) inform(`\`${expression}\` has no frame at this step.`);
    if (value === null) return null;
  }
  const isInSystem = kind === "address" && systemsAt(kernel, value).length > 0;
  if (isInSystem && getPage().view === "kernel") {
    useSystems.setState({ open: true });
    selectForNow({ kind, value });
    return [".system-panel"];
  }
  const layer = { address: "bucket", frame: "frames", bucket: "bucket" } as const;
  if (kind === "bucket" || getPage().view === "kernel") showLayer(layer[kind]);
  selectForNow({ kind, value });
  const thing = {
    address: [".diagram .page.in-hand", ".strip .selected", ".chunk.selected", ".walk-layer"],
    frame: [".diagram .frame.in-hand", ".frames-layer"],
    bucket: [".bucket-layer"],
  };
  return thing[kind];
}

async function showProbe(recording: Recording, name: string): Promise<string[] | null> {
  const matches = (step: Step) => step.probe === name;
  const index = await recording.find(recording.status.steps - 1, -1, matches);
  const step = index === null ? undefined : recording.steps.at(index);
  if (!step) {
    inform(
      `The machine has not come to “${PROBES[name]?.title ?? name}” yet. Run on, and try again.`,
    );
    return null;
  }
  if (!step.spec.plain) showView("kernel");
  const detail = [getPage().detail, ...FINER_DETAILS].find((each) => stopsBefore(step, each));
  setPage({ detail: detail ?? "atomic", selection: null });
  await moveAfter(recording, step.index, getPage().detail);
  return [".story", ".caption", ".step-line"];
}

async function openExampleNamed(name: string): Promise<void> {
  const example = getPage().examples.find((each) => each.name === name);
  const part = partOf(getPage().status);
  if (!example) return inform(`This server has no example called \`${name}\`.`);
  if (!(await openExample(example)) || !part) return;
  const run = () => void openLesson(part.name, part.task);
  inform("Your lesson waits where you left it.", { label: "Back to the lesson", run });
}

async function locate(recording: Recording, pointer: Pointer): Promise<Omit<Spot, "label"> | null> {
  switch (pointer.kind) {
    case "layer":
      showLayer(pointer.name);
      if (pointer.name === "walk") setWalk("walk");
      return { selectors: [`.${pointer.name}-layer`] };
    case "system": {
      showView("kernel");
      const { scene } = getPage();
      if (!scene || !systemsOf(scene.kernel).includes(pointer.name)) {
        inform("The machine does not have that at this step. Run on, and try again.");
        return null;
      }
      showSystem(scene, pointer.name);
      return { selectors: [".system-panel"] };
    }
    case "mode": {
      const layer = pointer.name === "table" ? "walk" : "bucket";
      showLayer(layer);
      useArrangement.setState(layer === "walk" ? { walk: "table" } : { trees: "shape" });
      return { selectors: [`.${layer}-layer`] };
    }
    case "basics": {
      showView("basics");
      const column = `.columns > :nth-child(${COLUMNS.indexOf(pointer.name) + 1})`;
      return { selectors: [column], downTo: ".diagram" };
    }
    case "ui":
      if (pointer.name === "source" || pointer.name === "cores") showView("kernel");
      return { selectors: PARTS[pointer.name] };
    default: {
      const selectors = await ("expression" in pointer
        ? showSelection(recording, pointer)
        : showProbe(recording, pointer.name));
      return selectors && { selectors };
    }
  }
}

/** `label` is the link's text, which the ring around the thing repeats. */
export async function follow(pointer: Pointer, label: string): Promise<void> {
  if (pointer.kind === "example") return openExampleNamed(pointer.name);
  if (pointer.kind === "lesson") return void openLesson(pointer.name);
  pause();
  await enqueue(async (recording) => {
    setPage({ notice: null, tool: null });
    const spot = await locate(recording, pointer);
    useSpot.setState({ spot: spot && { ...spot, label } });
  });
}
