// A task's rules for calls. The server judges by them; the page only warns early.

import type { Task } from "../api/course";
import type { Call } from "../api/types";

type Rules = Pick<Task, "allow" | "always_allowed" | "most_calls">;

export interface Breach {
  kind: "forbidden" | "over budget";
  call: Call;
}

/** Calls that only look are free. */
export function countedCalls({ allow, always_allowed }: Rules, calls: readonly Call[]): Call[] {
  return calls.filter(
    ({ function: name }) => allow?.includes(name) || !always_allowed.includes(name),
  );
}

export function firstBreach(rules: Rules, calls: readonly Call[]): Breach | null {
  const { allow, most_calls } = rules;
  if (allow === null) return null;
  for (const [index, call] of countedCalls(rules, calls).entries()) {
    if (!allow.includes(call.function)) return { kind: "forbidden", call };
    if (index === most_calls) return { kind: "over budget", call };
  }
  return null;
}
