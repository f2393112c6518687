// Opening gdb, now or at a step, and keeping it on the machine that the page shows.

import { hasStatus, machineApi, server, TOO_MANY } from "../api/client";
import type { Status } from "../api/types";
import { closeBench } from "./bench";
import { switchTo, whyNoBranch } from "./branches";
import { letterOf } from "./family";
import { command, endGdb, hasMachine, startGdb, summonTerminal, useGdb } from "./gdb";
import { leaveLive } from "./live";
import { createWithRoom } from "./machines";
import { goLive, pause, report } from "./navigation";
import { discardReplicas, noteReplica, originalOf } from "./replicas";
import type { Scene } from "./scene";
import { getPage, inform, openDialog, setPage, showView, usePage } from "./store";

let isAsking = false;

/** Says why not, if not. A second click while the server is asked does nothing. */
async function mayOpen(): Promise<boolean> {
  if (isAsking) return false;
  isAsking = true;
  try {
    const { available, reason } = await server.gdb();
    if (!available) inform(reason ?? "This server offers no gdb.");
    return available;
  } finally {
    isAsking = false;
  }
}

async function start(source: string, step: number | undefined, commands: string[]): Promise<void> {
  try {
    const id = await createWithRoom(() => startGdb(machineApi(source), step, commands));
    if (id === null || id === source) return;
    noteReplica(id);
    await switchTo(id);
    await discardReplicas();
  } catch (error) {
    const retry = () => void start(source, step, commands);
    if (hasStatus(error, TOO_MANY)) openDialog({ name: "machines", retry });
    else report(error);
  }
}

/** Without a step, gdb gets the live machine, or a failed one at its failure. */
async function open(step: number | undefined, commands: string[]): Promise<void> {
  const { status } = getPage();
  if (!status || !(await mayOpen())) return;
  const source = (step !== undefined && (await originalOf(status))) || status.id;
  pause();
  leaveLive(() => {
    if (getPage().status?.id !== status.id) return;
    if (getPage().tool || useGdb.getState().phase === "closed") showView("kernel");
    setPage({ notice: null });
    void start(source, step, commands);
  });
}

export async function openGdb(...commands: string[]): Promise<void> {
  const { status, tool } = getPage();
  if (!hasMachine(useGdb.getState(), status?.id)) return open(undefined, commands).catch(report);
  if (tool) leaveLive(() => showView("kernel"));
  for (const text of commands) command(text);
  summonTerminal();
}

export function whyNoGdbAt(status: Status, step: number): string | null {
  return step > 0 ? whyNoBranch(status, step) : "Go to any step, and gdb can stop the kernel there";
}

async function openAt(step: number, commands: string[]): Promise<void> {
  const { status } = getPage();
  const obstacle = status && whyNoGdbAt(status, step);
  if (obstacle) inform(obstacle);
  else await open(step, commands).catch(report);
}

/** The step whose probe the step pane shows. At a coarse detail it lies before the position. */
export function stepShown({ moment }: Scene): number {
  return moment.lead ? moment.lead.index + 1 : 0;
}

export async function openGdbHere(): Promise<void> {
  const { scene } = getPage();
  if (scene) await (scene.halt ? openGdb() : openAt(stepShown(scene), []));
}

/** Runs commands on the very state that is drawn. In the past, the next step's probe has that. */
export async function runOnPicture(...commands: string[]): Promise<void> {
  const { scene, status } = getPage();
  if (!scene || !status) return;
  const isLive = scene.halt !== null || scene.position >= status.steps;
  await (isLive ? openGdb(...commands) : openAt(scene.position + 1, commands));
}

export function keepGdbInStep(): void {
  // The two have the same place on the page. gdb stays attached behind the workbench.
  useGdb.subscribe(({ summons }, before) => summons !== before.summons && closeBench());
  usePage.subscribe(({ status }, before) => {
    if (!status || status === before.status) return;
    const { phase, machine } = useGdb.getState();
    if (phase !== "starting" && phase !== "attached") return;
    if (status.id === machine) {
      // Each stop of gdb is shown, also to someone who was looking at the past.
      const isNewStop = status.gdb?.halt && status.gdb.halt.id !== before.status?.gdb?.halt?.id;
      if (isNewStop && !getPage().recording?.followsLive) void goLive();
    } else if (status.id !== before.status?.id) {
      const letter = letterOf(machine);
      endGdb(`gdb has let go of ${letter ? `branch ${letter}` : "the other machine"}.`);
    }
  });
}
