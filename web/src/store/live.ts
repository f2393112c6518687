// Letting the cores run freely, and pausing them into the detailed view.

import { create } from "zustand";
import type { Live, Status } from "../api/types";
import type { Kernel } from "../kernel/kernel";
import { type Sample, sampleOf, withSample } from "../live/history";
import { Table } from "../wire/table";
import { adoptStatus, enqueue, moveTo, pause } from "./navigation";
import { getPage, setPage, showView, usePage, type View } from "./store";

export interface Watch {
  machine: string;
  live: Live;
  /** Holds only what a summary has: owners, counts, locks, counters and tallies. */
  kernel: Kernel;
  samples: Sample[];
}

/** The latest summary outlasts the run, so that a paused workload can still be looked at. */
export const useWatch = create<{ watch: Watch | null }>(() => ({ watch: null }));

export function watchOf(
  { id, config }: Status,
  live: Live,
  kernel: Kernel,
  before: Watch | null,
): Watch {
  const table = new Table(live.entities);
  const sample = sampleOf(table, config.cores, live.seconds, Number(live.free_bytes));
  const samples = withSample(before?.machine === id ? before.samples : [], sample);
  return { machine: id, live, kernel: { ...kernel, table }, samples };
}

export function keepHistory(): void {
  usePage.subscribe(({ status, scene }, before) => {
    if (status === before.status || !status || !scene) return;
    const { id, live } = status;
    const { watch } = useWatch.getState();
    if (!live) return watch && watch.machine !== id && useWatch.setState({ watch: null });
    useWatch.setState({ watch: watchOf(status, live, scene.kernel, watch) });
    // A script may start a workload too, and then no other view has anything to show.
    if (status.activity === "free" && getPage().tool === null) setPage({ tool: "live" });
  });
}

export function startWorkload(name: string, count: number): Promise<void> {
  pause();
  return enqueue(async (recording) => {
    if (recording.status.activity === "free") await recording.api.pauseWorkload();
    useWatch.setState(({ watch }) => ({ watch: watch && { ...watch, samples: [] } }));
    adoptStatus(recording, await recording.api.startWorkload(name, count));
    setPage({ status: recording.status, tool: "live", notice: null });
  });
}

export function resumeWorkload(): void {
  const live = useWatch.getState().watch?.live;
  if (live) void startWorkload(live.workload, live.count);
}

/** Parks the cores if they run, and then calls `show`. */
export function leaveLive(show: () => void): void {
  if (getPage().status?.activity !== "free") {
    show();
    return;
  }
  void enqueue(async (recording) => {
    if (recording.status.activity === "free")
      adoptStatus(recording, await recording.api.pauseWorkload());
    await moveTo(recording, recording.status.steps);
    show();
  });
}

export function pauseInto(view: View): void {
  leaveLive(() => showView(view));
}
