// The machines that the last script kept, and the way back to the user's own.

import { create } from "zustand";
import { hasStatus, machineApi, server } from "../api/client";
import type { Status } from "../api/types";
import { originOf } from "../race/family";
import { useBench } from "./bench";
import { useGdb } from "./gdb";
import type { Link } from "./link";
import { showMachine } from "./machines";
import { getPage, inform } from "./store";

interface Kept {
  /** As the script left them. */
  machines: Status[];
  /** The id of the open file that kept them. */
  file: number | null;
  /** Where the page was before it showed one of them. */
  home: (Partial<Link> & { machine: string }) | null;
}

export const useKept = create<Kept>(() => ({ machines: [], file: null, home: null }));

/** The page may have replaced one of these machines since, or stopped it to make room. */
async function show(id: string, link: Partial<Link>): Promise<void> {
  const status = await machineApi(id)
    .status()
    .catch((error: Error) => error);
  if (!hasStatus(status, 404)) return showMachine(id, link);
  useKept.setState(({ machines, home }) => ({
    machines: machines.filter((kept) => kept.id !== id),
    home: home?.machine === id ? null : home,
  }));
  inform("That machine is gone: it was stopped or replaced.");
}

export async function showKept(id: string): Promise<void> {
  const { status, scene, view, detail, selection } = getPage();
  const { machines, home } = useKept.getState();
  const isAway = home && machines.some((kept) => kept.id === status?.id);
  if (status && !isAway && status.id !== id) {
    const position = scene?.recording.followsLive ? null : scene?.position;
    useKept.setState({ home: { machine: status.id, position, view, detail, selection } });
  }
  await show(id, { view: "kernel" });
}

export async function goHome(): Promise<void> {
  const { home } = useKept.getState();
  if (home) await show(home.machine, home);
}

/** Running a script again and again must not pile up machines. One that was used since stays. */
async function discardUnused(earlier: Status[], all: Status[]): Promise<void> {
  const origins = new Set(all.map(originOf));
  for (const { id, steps } of earlier) {
    const now = all.find((status) => status.id === id);
    const isWanted = origins.has(id) || id === getPage().status?.id;
    if (now?.steps === steps && !now.gdb && !isWanted) await machineApi(id).remove();
  }
}

export async function receiveKept(ids: string[], file: number): Promise<void> {
  if (ids.length === 0) return;
  // A server that does not answer has a banner already.
  const all = await server.machines().catch(() => []);
  const machines = ids.flatMap((id) => all.filter((status) => status.id === id));
  const last = machines.at(-1);
  if (!last) return;
  const earlier = useKept.getState();
  // Showing another machine would end gdb, or disturb whoever has turned to other work.
  if (useBench.getState().tab === "script" && useGdb.getState().phase !== "attached") {
    await showKept(last.id);
  }
  useKept.setState({ machines, file });
  if (earlier.file === file) await discardUnused(earlier.machines, all).catch(() => {});
}
