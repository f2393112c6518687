// What has just happened at a position, told at one level of detail.

import type { Call } from "../api/types";
import { type Detail, netChanges, type Step, stopsBefore } from "../wire/steps";
import type { Change } from "../wire/table";
import type { Recording } from "./recording";

export interface Moment {
  /** The latest step of this detail that was passed. It gives the caption. */
  lead: Step | null;
  /** The lead and the finer steps since. */
  span: Step[];
  changes: Change[];
  call: Call | null;
  /** The call's steps so far, and those that were recorded after this position. */
  past: Step[];
  future: Step[];
}

export function momentAt(recording: Recording, detail: Detail): Moment {
  const { position, steps, calls } = recording;
  let from = position - 1;
  for (let step = steps.at(from); step && !stopsBefore(step, detail); step = steps.at(from)) {
    if (!steps.at(from - 1)) break;
    from--;
  }
  const span = steps.slice(from, position);
  const lead = span[0] ?? null;
  const call = calls.at(lead?.call ?? -1) ?? null;
  const [begin, end] = recording.callExtent(from + 1);
  const ofCall = (step: Step) => step.call === call?.id;
  return {
    lead,
    span,
    changes: netChanges(span),
    call,
    past: steps.slice(begin, position).filter(ofCall),
    future: steps.slice(position, end).filter(ofCall),
  };
}

export function hasEnded(call: Call, position: number): boolean {
  return call.end !== null && call.end <= position;
}
