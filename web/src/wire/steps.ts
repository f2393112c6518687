// Steps, and the levels of detail at which a person moves through them.

import { type Field, PROBES, type ProbeSpec } from "./schema";
import type { Change } from "./table";

export const DETAILS = ["basics", "call", "phase", "step", "atomic"] as const;
export type Detail = (typeof DETAILS)[number];

export type RawChange = [field: Field, key: string, before: string, after: string, run: number];

export interface RawStep {
  probe: string;
  core: number;
  call: number | null;
  args: string[];
  file: string;
  line: number;
  /** Null if there are too many to send. */
  changes: RawChange[] | null;
}

export interface Argument {
  name: string;
  type: string;
  value: bigint;
}

export interface Step {
  /** The position before this step. */
  index: number;
  probe: string;
  spec: ProbeSpec;
  core: number;
  call: number | null;
  args: Argument[];
  file: string;
  line: number;
  changes: Change[];
  /** Its changes were too many to send, so it can be crossed only by fetching a state. */
  bulk: boolean;
}

export function parseChange([field, key, before, after, run]: RawChange): Change {
  return { field, key: BigInt(key), before: BigInt(before), after: BigInt(after), run };
}

/** `ownProbes` are those of the user's application, by line. */
export function parseStep(
  raw: RawStep,
  index: number,
  ownProbes?: Record<string, ProbeSpec>,
): Step {
  const own = raw.probe === "app_probe" ? ownProbes?.[raw.line] : undefined;
  const spec = own ??
    PROBES[raw.probe] ?? { level: "step", args: [], title: raw.probe, caption: "" };
  return {
    ...raw,
    index,
    spec,
    args: spec.args.map((arg, i) => ({ ...arg, value: BigInt(raw.args[i] ?? 0) })),
    changes: raw.changes?.map(parseChange) ?? [],
    bulk: raw.changes === null,
  };
}

/** The step's first argument of a type. */
export function argument(step: Step, type: string): bigint | undefined {
  return step.args.find((arg) => arg.type === type)?.value;
}

export function argumentNamed(step: Step, name: string): bigint | undefined {
  return step.args.find((arg) => arg.name === name)?.value;
}

export function stopsBefore(step: Step, detail: Detail): boolean {
  switch (detail) {
    case "atomic":
      return true;
    case "step":
      return step.spec.level !== "atomic";
    case "phase":
      return step.spec.level === "phase";
    case "basics":
      return Boolean(step.spec.plain);
    case "call":
      return ["call_begin", "free_run", "gdb_write"].includes(step.probe);
  }
}

/** What several steps changed in all: a value that came back to where it began is left out. */
export function netChanges(steps: readonly Step[]): Change[] {
  const inOrder: Change[] = [];
  const byField = new Map<Field, Map<bigint, Change>>();
  for (const change of steps.flatMap((step) => step.changes)) {
    const byKey = byField.get(change.field) ?? new Map<bigint, Change>();
    byField.set(change.field, byKey);
    const earlier = byKey.get(change.key);
    if (earlier?.run === change.run) {
      earlier.after = change.after;
    } else {
      const copy = { ...change };
      byKey.set(change.key, copy);
      inOrder.push(copy);
    }
  }
  return inOrder.filter((change) => change.before !== change.after);
}
