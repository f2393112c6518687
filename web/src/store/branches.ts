// Taking a choice back: every way of making a machine from this one, which itself is kept.

import { machineApi } from "../api/client";
import type { Status, Variation } from "../api/types";
import { canBranchAt } from "../race/family";
import { formatCount } from "../text/format";
import { letterOf, refreshFamily, useFamily } from "./family";
import { attach, createWithRoom, showMachine, whileOpening } from "./machines";
import { adoptStatus, enqueue, pause, report } from "./navigation";
import { getPage, inform, setPage } from "./store";

/** Where each machine was left, unless that was its live end. */
const places = new Map<string, number | null>();

/** Leaves the present machine, and gives what another of its family should look like. */
function leave() {
  const { recording, view, detail, selection } = getPage();
  if (recording) places.set(recording.status.id, recording.followsLive ? null : recording.position);
  return { view, detail, selection };
}

export function whyNoBranch(status: Status, position: number): string | null {
  if (canBranchAt(status, position)) return null;
  if (status.replay_ended_by === "program")
    return "A Linux program’s threads run in an order that cannot be repeated, so its steps can be viewed but not continued from.";
  const last = formatCount(status.replayable_until ?? 0);
  const cause =
    status.replay_ended_by === "gdb"
      ? "gdb wrote to the machine, which a replay would not do"
      : "the cores ran freely, in an order that cannot be repeated";
  return `After step ${last} ${cause}. Only steps up to ${last} can be continued from.`;
}

/** Boots a machine that is live at a position of this one, and shows it. Says whether it did. */
export async function branchAt(position: number): Promise<boolean> {
  const { recording } = getPage();
  if (!recording) return false;
  const obstacle = whyNoBranch(recording.status, position);
  if (obstacle) {
    inform(obstacle);
    return false;
  }
  return whileOpening(`Replaying to step ${formatCount(position)}`, async () => {
    await attach(await createWithRoom(() => recording.api.branch(position)), leave());
    await refreshFamily();
  });
}

export function continueFromHere(): Promise<void> {
  pause();
  return enqueue(async ({ position, status }) => {
    if (position < status.steps) await branchAt(position);
    else if (status.failure) inform("The machine stopped here. Go back to an earlier step first.");
    else
      inform("This is the live machine already. Go back to a step first, to continue from there.");
  });
}

export function switchTo(id: string): Promise<void> {
  return showMachine(id, { ...leave(), position: places.get(id) ?? null });
}

export function switchToNext(): void {
  const ids = useFamily.getState().members.map(({ status }) => status.id);
  const next = ids[(ids.indexOf(getPage().status?.id ?? "") + 1) % ids.length];
  if (next && ids.length > 1) void switchTo(next);
}

export async function discard(id: string): Promise<void> {
  await machineApi(id).remove().catch(report);
  if (getPage().rival === id) setPage({ rival: null });
  await refreshFamily();
}

/** Runs the same program with other choices. This machine finishes it too, or the counts would differ for that reason. */
export function compareWithTwin(variation: Variation): Promise<boolean> {
  return whileOpening("Booting the second machine", async () => {
    const { recording } = getPage();
    if (!recording) return;
    const twin = await createWithRoom(() => recording.api.twin(variation));
    const { activity, program } = recording.status;
    if (activity === "held" || (activity === "idle" && program?.finished === false))
      adoptStatus(recording, await recording.api.advance("end"));
    await refreshFamily();
    setPage({ tool: "compare", rival: twin.id, status: recording.status });
  });
}

/** Runs the same program with other choices, and shows that machine. */
export function showTwin(variation: Variation): Promise<boolean> {
  return whileOpening("Booting the second machine", async () => {
    const { recording } = getPage();
    if (!recording) return;
    const twin = await createWithRoom(() => recording.api.twin(variation));
    await attach(twin, { ...leave(), selection: null });
    await refreshFamily();
  });
}

/** Shows a machine that has run the schedule which the exploration found. */
export function openFinding(): Promise<boolean> {
  return whileOpening("Running the failing schedule", async () => {
    const { recording } = getPage();
    if (!recording) return;
    const opened = await createWithRoom(recording.api.openFinding);
    await attach(opened, { ...leave(), view: "kernel", detail: "step", selection: null });
    await refreshFamily();
    const finding = recording.status.exploration?.failure;
    // Every other kind of failure has a banner of its own.
    if (finding?.kind === "results") inform(finding.text);
  });
}

export async function saveJournal(): Promise<void> {
  const { recording } = getPage();
  if (!recording) return;
  const { id, program } = recording.status;
  try {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([await recording.api.journal()]));
    const words = `${program?.title ?? "console"} ${letterOf(id) ?? ""}`.match(/[\p{L}\p{N}]+/gu);
    link.download = `${words?.join("-").toLowerCase()}.journal`;
    link.click();
    URL.revokeObjectURL(link.href);
  } catch (error) {
    return report(error);
  }
  const obstacle = whyNoBranch(recording.status, recording.status.steps);
  if (obstacle) inform(`The journal ends early. ${obstacle}`);
}
