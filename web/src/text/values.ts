// The types of docs/wire.md in words, and captions with their arguments filled in.

import type { Call } from "../api/types";
import { reservationOwner } from "../kernel/frames";
import type { Kernel } from "../kernel/kernel";
import { frameOf, hasFlag, LEVEL_NAMES } from "../kernel/paging";
import { FREE, RESERVED } from "../kernel/superblocks";
import { bucketOfTree, holdsVmas } from "../kernel/trees";
import { CALLS, ERRORS, setBits } from "../wire/schema";
import type { Step } from "../wire/steps";
import * as format from "./format";

export function bucketName({ geometry }: Kernel, bucket: number): string {
  return bucket === geometry.outsideBucket ? "the outside bucket" : `bucket ${bucket}`;
}

/** The flags of an entry, as the letters that the walk shows. */
export function entryFlags(value: bigint): string[] {
  const letters = { present: "P", writable: "W", huge: "PS", no_execute: "NX" };
  return Object.entries(letters)
    .filter(([flag]) => hasFlag(value, flag))
    .map(([, letter]) => letter);
}

/** Why an entry that names a frame is not present. */
export function absence(value: bigint): "retired" | "hidden" | null {
  if (hasFlag(value, "present")) return null;
  return hasFlag(value, "retired") ? "retired" : hasFlag(value, "hidden") ? "hidden" : null;
}

function formatEntry(value: bigint): string {
  const frame = frameOf(value);
  if (frame === null) return "empty";
  return `${format.formatAddress(frame)} ${absence(value) ?? entryFlags(value).join(" ")}`;
}

function formatTree(kernel: Kernel, key: number, what: string): string {
  const bucket = bucketOfTree(key);
  if (bucket > kernel.geometry.outsideBucket) return `the ${what} of the shared page tables`;
  return `the ${holdsVmas(key) ? "VMA" : "free-range"} ${what} of ${bucketName(kernel, bucket)}`;
}

export function formatValue(kernel: Kernel, type: string, value: bigint): string {
  const number = Number(value);
  switch (type) {
    case "address":
    case "frame":
    case "entry":
      return format.formatAddress(value);
    case "size":
      return format.formatBytes(value);
    case "value":
    case "packed":
      return format.formatWord(value);
    case "pte":
      return formatEntry(value);
    case "level":
      return LEVEL_NAMES[number] ?? String(value);
    case "prot":
      return format.formatProt(number);
    case "access":
      return value ? "write" : "read";
    case "error":
      return Object.keys(ERRORS).find((name) => ERRORS[name]?.code === number) ?? "no error";
    case "cores":
      return format.formatCores(setBits(value));
    case "owner":
      if (number < RESERVED) return `core ${number}`;
      return number === FREE ? "255 free" : "254 reserved";
    case "tree":
    case "lock":
      return formatTree(kernel, number, type);
    case "node":
      return value ? format.shortAddress(kernel.table.get("node.start", value)) : "none";
    case "reservation": {
      const { core, kind } = reservationOwner(value);
      return `core ${core}’s ${kind === "fixed" ? "" : `${kind} `}reservation`;
    }
    default:
      return format.formatCount(BigInt.asIntN(64, value));
  }
}

export function formatResult(kernel: Kernel, call: Call): string {
  const type = CALLS[call.function]?.returns ?? "value";
  return call.error ?? formatValue(kernel, type, BigInt(call.value ?? 0));
}

export function titleOf(step: Step, plain: boolean): string {
  return (plain && step.spec.plain_title) || step.spec.title;
}

export function captionOf(kernel: Kernel, step: Step, plain: boolean): string {
  const template = (plain && step.spec.plain) || step.spec.caption;
  return template.replace(/\{(\w+)\}/g, (placeholder, name) => {
    const arg = step.args.find((each) => each.name === name);
    if (!arg) return name === "core" ? String(step.core) : placeholder;
    if (plain && arg.type === "prot") return `“${format.plainProt(Number(arg.value))}”`;
    return formatValue(kernel, arg.type, arg.value);
  });
}
