// What the user's own application adds to the generated definitions. It differs between machines.

import { CALLS, type CallSpec } from "../wire/schema";
import type { Call, Status } from "./types";

export type Calls = Readonly<Record<string, CallSpec>>;

/** All that a machine can be asked to do, with the application's functions first. */
export function callsOf(status: Status | null): Calls {
  const own = status?.application?.functions;
  // One of them may have the name of a system's call, and then takes its place.
  return own ? { ...own, ...CALLS, ...own } : CALLS;
}

export const SYSTEM_GROUPS = ["Files", "vmcache", "exmap", "Snapshots"];

export function groupsOf(calls: Calls): string[] {
  const own = Object.keys(calls).filter((name) => calls[name] !== CALLS[name]);
  const groupOf = (name: string) => calls[name]?.group ?? "";
  const usual = [
    "POSIX",
    "Memory",
    "Kernel API",
    ...Object.values(CALLS).map(({ group }) => group),
  ];
  return [...new Set([...own.map(groupOf), ...usual])];
}

export function withOwnSpec(call: Call, { application }: Status): Call {
  return application && Object.hasOwn(application.functions, call.function)
    ? { ...call, ownSpec: application.functions[call.function] }
    : call;
}

export function specOf(call: Call | null | undefined): CallSpec | undefined {
  return call ? (call.ownSpec ?? CALLS[call.function]) : undefined;
}

/** The kernel's files all lie in folders. */
export function isOwnFile(path: string): boolean {
  return /^[^/]+\.(c|cc|cpp|cxx)$/.test(path);
}
