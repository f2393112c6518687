import type { Scene } from "../../store/scene";
import { isApplicationStep } from "../../text/values";

/** How the page in hand is shown: being looked up, faulting, allowed, reached, or reached wrongly. */
export type Tone = "neutral" | "lookup" | "fault" | "allowed" | "refused" | "reached" | "stale";

interface Role {
  actor: "program" | "processor" | "kernel";
  tone: Tone;
}

/** Every other probe is the kernel at work. */
const ROLES: Record<string, Role> = {
  call_begin: { actor: "program", tone: "neutral" },
  call_end: { actor: "program", tone: "neutral" },
  access_try: { actor: "processor", tone: "lookup" },
  access_done: { actor: "processor", tone: "reached" },
  access_refused: { actor: "processor", tone: "refused" },
  fault_begin: { actor: "processor", tone: "fault" },
  fault_retry: { actor: "processor", tone: "lookup" },
  fault_allow: { actor: "kernel", tone: "allowed" },
  fault_unmapped: { actor: "kernel", tone: "refused" },
  fault_forbid: { actor: "kernel", tone: "refused" },
};

export function actorOf({ moment, staleAccess }: Scene): Role {
  if (staleAccess !== null) return { actor: "processor", tone: "stale" };
  if (moment.lead && isApplicationStep(moment.lead)) return { actor: "program", tone: "neutral" };
  return ROLES[moment.lead?.probe ?? "call_begin"] ?? { actor: "kernel", tone: "neutral" };
}
