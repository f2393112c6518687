// An exploration's progress and result, in words.

import type { Exploration, Finding, ScheduledMove } from "../../api/types";
import { formatCount, plural } from "../../text/format";
import { PROBES } from "../../wire/schema";

const FINDING_TITLES: Record<Finding["kind"], string> = {
  invariant: "A schedule breaks an invariant",
  panic: "A schedule makes the kernel panic",
  deadlock: "A schedule ends in a deadlock",
  translation: "A translation may outlive its frame",
  results: "A schedule gives results that no serial order allows",
};

const ordinals = new Intl.PluralRules("en-US", { type: "ordinal" });
const ORDINAL_ENDINGS: Record<string, string> = { one: "st", two: "nd", few: "rd" };

export function progressOf({ tried, queued, preemptions, bound }: Exploration): string {
  return `${plural(tried, "schedule")} tried and ${formatCount(queued)} queued, now with ${preemptions} of at most ${plural(bound, "preemption")}.`;
}

export function verdictOf({ failure, complete, overlaps }: Exploration): string {
  if (failure) return FINDING_TITLES[failure.kind];
  if (complete && !overlaps) return "Nothing races here";
  return complete ? "No schedule fails" : "No failure so far";
}

export function coverageOf(exploration: Exploration): string {
  const { tried, seconds, complete, exhaustive, bound, failure, notice } = exploration;
  const effort = `${plural(tried, "schedule")} tried in ${seconds.toFixed(1)} s, of “${exploration.title}”.`;
  if (failure) return `${effort} The search ended at this failure, so it is not complete.`;
  if (!complete) return `${effort} The search was not complete. ${notice ?? ""}`;
  if (!exploration.overlaps) {
    return `No two calls of “${exploration.title}” overlap, so it has one schedule, which passes. Start calls with Race, or open a scenario that has a “together”.`;
  }
  const beyond = exhaustive ? ", and no schedule has more" : "";
  return `${effort} The search was complete up to ${plural(bound, "preemption")}${beyond}.`;
}

export function describeMove({ until, occurrence }: ScheduledMove): string {
  if (until === null) return "runs until it ends or has to wait";
  const title = PROBES[until]?.title ?? until;
  const which =
    occurrence > 1
      ? `its ${occurrence}${ORDINAL_ENDINGS[ordinals.select(occurrence)] ?? "th"} `
      : "";
  return `runs, and is held just before ${which}“${title}”`;
}
