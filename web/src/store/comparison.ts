// Fetches what Compare shows, and fetches it again while either machine is still at work.

import { useCallback, useEffect, useState } from "react";
import { machineApi, messageOf } from "../api/client";
import { listen } from "../api/events";
import type { Comparison, Status } from "../api/types";
import { type Kernel, readKernel } from "../kernel/kernel";
import { Table } from "../wire/table";
import { refreshFamily } from "./family";

export type Pair<T> = [T, T];

export interface Sides {
  positions: Pair<number>;
  kernels: Pair<Kernel>;
  /** Of the two positions. */
  comparison: Comparison;
}

/** Dragging a slider asks for one state after another, of which only the last is wanted. */
const SETTLE_MS = 60;

/** The status of a machine other than the page's own, kept current. */
export function useStatusOf(known: Status): Status {
  const [news, setNews] = useState(known);
  useEffect(
    () =>
      listen(machineApi(known.id), {
        onStatus: setNews,
        onConnection: () => {},
        onGone: refreshFamily,
      }),
    [known.id],
  );
  return news.id === known.id && news.revision > known.revision ? news : known;
}

async function fetchSides(ids: Pair<string>, positions: Pair<number>): Promise<Sides> {
  const kernelOf = async (side: 0 | 1) =>
    readKernel(new Table((await machineApi(ids[side]).stateAt(positions[side])).entities));
  const [comparison, ...kernels] = await Promise.all([
    machineApi(ids[0]).compare(ids[1], ...positions),
    kernelOf(0),
    kernelOf(1),
  ]);
  return { positions, kernels, comparison };
}

interface Fetched<T> {
  value?: T;
  problem?: string;
}

/** Keeps the last answer while the next is on its way. `load` must be stable, and null waits. */
function useFetched<T>(load: (() => Promise<T>) | null): Fetched<T> {
  const [outcome, setOutcome] = useState<Fetched<T>>({});
  useEffect(() => {
    if (!load) return;
    let wanted = true;
    const timer = window.setTimeout(async () => {
      const next = await load().then(
        (value) => ({ value }),
        (error) => ({ problem: messageOf(error) }),
      );
      if (wanted) setOutcome(next);
    }, SETTLE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [load]);
  return outcome;
}

/** `whole` compares the two runs to their ends, and `sides` the two states at some positions. */
export function useComparison([ours, theirs]: Pair<Status>, [here, there]: Pair<number>) {
  const working = ours.job !== null || theirs.job !== null;
  const loadWhole = useCallback(
    () => machineApi(ours.id).compare(theirs.id, ours.steps, theirs.steps),
    [ours.id, theirs.id, ours.steps, theirs.steps],
  );
  const loadSides = useCallback(
    () => fetchSides([ours.id, theirs.id], [here, there]),
    [ours.id, theirs.id, here, there],
  );
  const whole = useFetched(working ? null : loadWhole);
  const sides = useFetched(working ? null : loadSides);
  return { whole: whole.value, sides: sides.value, problem: whole.problem ?? sides.problem };
}
