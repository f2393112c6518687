// The machines of the parts of lessons that were shown last. Work on a task outlasts a look at
// another part, and yet machines do not pile up.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import { machineApi, server } from "../api/client";
import { familyOf, originOf } from "../race/family";
import { partOf } from "./course";
import { refreshFamily } from "./family";
import { getPage, usePage } from "./store";

const KEPT_PARTS = 4;
const STORAGE_KEY = "pagewalk-visits";

export interface Visit {
  lesson: string;
  /** Null is the lesson's run. */
  task: string | null;
  machine: string;
}

/** The latest comes first. */
export const useVisits = create<{ visits: Visit[] }>()(
  persist(() => ({ visits: [] as Visit[] }), { name: STORAGE_KEY, version: 1 }),
);

/** Drops the visits that match, and stops their machines with all branches, but not the one shown. */
export async function dropVisits(matches: (visit: Visit, index: number) => boolean): Promise<void> {
  const { visits } = useVisits.getState();
  const isDropped = (visit: Visit, index: number) =>
    visit.machine !== getPage().status?.id && matches(visit, index);
  const dropped = visits.filter(isDropped);
  if (dropped.length === 0) return;
  useVisits.setState({ visits: visits.filter((visit) => !dropped.includes(visit)) });
  // A machine may be gone already, and a server that does not answer has a banner.
  const machines = await server.machines().catch(() => []);
  const doomed = dropped.flatMap(({ machine }) => familyOf(machine, machines));
  for (const { id, gdb } of doomed) {
    if (id === getPage().status?.id || gdb?.client === "terminal") continue;
    await machineApi(id)
      .remove()
      .catch(() => {});
  }
  await refreshFamily();
}

export function keepVisits(): void {
  window.addEventListener("storage", ({ key }) => {
    if (key === STORAGE_KEY) void useVisits.persist.rehydrate();
  });
  usePage.subscribe(({ status }, before) => {
    const part = partOf(status);
    if (!status || !part || status.id === before.status?.id) return;
    const left = before.status;
    const isRelated = left && (originOf(status) || originOf(left) === status.id);
    // A branch takes the place of the relative that was shown before it.
    const isReplaced = ({ lesson, task, machine }: Visit) =>
      machine === status.id ||
      (isRelated && machine === left.id && lesson === part.name && task === part.task);
    const others = useVisits.getState().visits.filter((visit) => !isReplaced(visit));
    const visit = { lesson: part.name, task: part.task, machine: status.id };
    useVisits.setState({ visits: [visit, ...others] });
    void dropVisits((_, index) => index >= KEPT_PARTS);
  });
}
