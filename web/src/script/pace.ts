// A script that prints without end must not bury the page in messages. Like a terminal, the page
// makes it wait. Holding text back instead would lose it, since a busy worker runs no timers.

import type { ScriptEvent } from "./events";

/** So much output passes without any wait. */
const BURST_MS = 3000;
const CHARACTERS_PER_MS = 5000;
const COST_MS: Partial<Record<ScriptEvent["type"], number>> = {
  text: 0.1,
  progress: 0.1,
  table: 50,
  plot: 200,
};

export class Pace {
  private paidUntil = Number.NEGATIVE_INFINITY;

  /** The time before which an event of that type and length must not be sent. */
  admit(type: ScriptEvent["type"], length: number, now: number): number {
    const cost = COST_MS[type];
    if (cost === undefined) return now;
    const due = Math.max(this.paidUntil - BURST_MS, now);
    const bulk = Math.min(length / CHARACTERS_PER_MS, BURST_MS);
    this.paidUntil = Math.max(this.paidUntil, now) + cost + bulk;
    return due;
  }
}
