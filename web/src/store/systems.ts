// Which system the panel above the layers shows.

import { create } from "zustand";
import { specOf } from "../api/application";
import { HEAP_CALLS } from "../kernel/focus";
import { cachedPageIn } from "../kernel/systems/storage";
import {
  SYSTEMS,
  type SystemName,
  systemOfStep,
  systemsAt,
  systemsOf,
} from "../kernel/systems/systems";
import type { Scene } from "./scene";

interface Choice {
  tab: SystemName | undefined;
  /** The systems that were in focus when it was made. */
  focus: string;
}

export const useSystems = create<Choice & { open: boolean }>(() => ({
  tab: undefined,
  focus: "",
  open: true,
}));

/** Those that show the selection, or else the one that the step is in. */
function systemsInFocus({ kernel, follows, place, moment }: Scene): SystemName[] {
  const atAddress = systemsAt(kernel, place.address);
  if (!follows)
    return place.frameChosen && cachedPageIn(kernel, place.frame) ? ["files"] : atAddress;
  const { call, past } = moment;
  const group = HEAP_CALLS.includes(call?.function ?? "") ? "heap" : specOf(call)?.group;
  const latest = past.findLast(systemOfStep);
  const working = latest
    ? systemOfStep(latest)
    : SYSTEMS.find((each) => each === group?.toLowerCase());
  return working && systemsOf(kernel).includes(working) ? [working] : atAddress;
}

/** A choice holds until the step or the selection goes to another system. */
export function choiceAt(scene: Scene, earlier: Choice): Choice {
  const inFocus = systemsInFocus(scene);
  const focus = inFocus.join();
  const holds = !focus || focus === earlier.focus || inFocus.some((each) => each === earlier.tab);
  return { tab: holds ? earlier.tab : inFocus[0], focus };
}

export function showSystem(scene: Scene, tab: SystemName): void {
  useSystems.setState({ tab, focus: systemsInFocus(scene).join(), open: true });
}
