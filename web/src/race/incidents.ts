// What a stretch of steps shows of a race: whose turn it was, who waited, and who lost.

import type { Call, Hazard } from "../api/types";
import type { Step } from "../wire/steps";

export interface Stretch {
  core: number;
  from: number;
  to: number;
}

export type IncidentKind = "lost" | "rollback" | "hazard";

export interface Incident {
  kind: IncidentKind;
  core: number;
  /** The position before its step. */
  index: number;
  text: string;
}

/** Probes are named by what they do, so a new one of either kind is marked too. */
function kindOf(probe: string): IncidentKind | null {
  if (probe.endsWith("_lost")) return "lost";
  return /_(rollback|undo|revert)$/.test(probe) ? "rollback" : null;
}

/** Consecutive steps of one core. */
export function turnsIn(steps: readonly Step[]): Stretch[] {
  const turns: Stretch[] = [];
  for (const { core, index } of steps) {
    const last = turns.at(-1);
    if (last?.core === core && last.to === index) last.to++;
    else turns.push({ core, from: index, to: index + 1 });
  }
  return turns;
}

/** `waiting` are the cores known to wait somewhere among the steps, perhaps all the way through. */
export function waitsIn(steps: readonly Step[], waiting: readonly number[]): Stretch[] {
  const [from, to] = [steps[0]?.index ?? 0, (steps.at(-1)?.index ?? -1) + 1];
  const waits: Stretch[] = [];
  const latest = new Map<number, Stretch>();
  for (const { probe, core, index } of steps) {
    if (probe !== "wait_begin" && probe !== "wait_end") continue;
    const begun = probe === "wait_end" ? latest.get(core) : undefined;
    const wait = begun ?? { core, from: probe === "wait_begin" ? index : from, to };
    if (probe === "wait_end") wait.to = index;
    if (!begun) waits.push(wait);
    latest.set(core, wait);
  }
  const throughout = waiting.filter((core) => !latest.has(core));
  return [...waits, ...throughout.map((core) => ({ core, from, to }))];
}

export function incidentsIn(
  steps: readonly Step[],
  calls: readonly Call[],
  hazards: readonly Hazard[],
): Incident[] {
  const dangers = new Map(hazards.map(({ step, text }) => [step, text]));
  const stale = new Set(calls.filter((call) => call.stale).map(({ id }) => id));
  return steps.flatMap(({ probe, core, index, spec, call }): Incident[] => {
    const contradicts = probe === "access_done" && stale.has(call ?? -1);
    const danger = contradicts ? "This access contradicts the page table" : dangers.get(index + 1);
    const kind = danger ? "hazard" : kindOf(probe);
    return kind ? [{ kind, core, index, text: danger ?? spec.title }] : [];
  });
}
