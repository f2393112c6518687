// An exploration's progress and result, in words.

import type { Exploration, Finding, ScheduledMove } from "../../api/types";
import { formatCount, plural } from "../../text/format";
import { PROBES } from "../../wire/schema";

export const FINDING_TITLES: Record<Finding["kind"], string> = {
  invariant: "A schedule breaks an invariant",
  panic: "A schedule makes the kernel panic",
  deadlock: "A schedule ends in a deadlock",
  translation: "A translation may outlive its frame",
  results: "A schedule gives results that no serial order allows",
};

export function progressOf({ tried, queued, preemptions, bound }: Exploration): string {
  return `${plural(tried, "schedule")} tried and ${formatCount(queued)} queued, now with ${preemptions} of at most ${plural(bound, "preemption")}.`;
}

export function coverageOf({ tried, seconds, complete, bound, failure }: Exploration): string {
  const effort = `${plural(tried, "schedule")} tried in ${seconds.toFixed(1)} s.`;
  if (complete) return `${effort} The search was complete up to ${plural(bound, "preemption")}.`;
  return `${effort} The search ${failure ? "ended at this failure, so it is" : "was"} not complete.`;
}

export function describeMove({ until, occurrence }: ScheduledMove): string {
  if (until === null) return "runs until it ends or has to wait";
  const title = PROBES[until]?.title ?? until;
  return `runs, and is held just before “${title}”${occurrence > 1 ? `, at its pass number ${occurrence}` : ""}`;
}
